//! Writes objects in both formats, links them with C programs, and runs the result.

use std::process::Command;

use object::{Object as _, ObjectSection, ObjectSymbol};
use wyrm_object::*;

const X86: Architecture = Architecture::X86_64;

fn chunk(format: Format, fill: impl FnOnce(&mut Chunk)) -> FinishedChunk {
    let mut chunk = Chunk::new(X86, format);
    fill(&mut chunk);
    chunk.finish().unwrap()
}

fn declare(
    object: &mut Object<'static>,
    name: &str,
    binding: Binding,
    kind: SymbolKind,
) -> SymbolId {
    object.declare(Symbol::new(name.as_bytes().to_vec(), binding, kind))
}

/// Links two copies of the object if `twice`, and expects `main` to return zero.
fn run(main: &str, twice: bool, fill: impl Fn(&mut Object<'static>, Format)) {
    for (format, file) in [(Format::Elf, "module.o"), (Format::Assembly, "module.s")] {
        let mut object = Object::new(X86, format, b"a \"module\".c");
        fill(&mut object, format);
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join(file), object.finish().unwrap()).unwrap();
        std::fs::write(directory.path().join("main.c"), main).unwrap();
        let mut link = Command::new("cc");
        link.current_dir(&directory)
            .args(["-Wl,--fatal-warnings,--gc-sections", "main.c", file])
            .args(twice.then_some(file));
        assert!(link.status().unwrap().success(), "{format:?}");
        assert!(
            Command::new(directory.path().join("a.out")).status().unwrap().success(),
            "{format:?}"
        );
    }
}

#[test]
fn data_refers_to_strings_aliases_and_other_chunks() {
    let main = r#"
        #include <string.h>
        extern struct { char *text; int *missing; int distance; } table;
        extern int second, shared[4], large[];
        extern __thread int counter;
        int main(void) {
            return strcmp(table.text, "\"b\n") || table.missing || second != 2 || shared[3] || large[999999]
                || *(int *)((char *)&table + table.distance) != 2 || counter != 7;
        }"#;
    run(main, false, |object, format| {
        let text = declare(object, "odd \"name\"", Binding::Private, SymbolKind::Data);
        let pair = declare(object, "pair", Binding::Local, SymbolKind::Data);
        let missing = declare(object, "missing", Binding::Weak, SymbolKind::Data);
        let [table, second, shared, large] = ["table", "second", "shared", "large"]
            .map(|name| declare(object, name, Binding::Global, SymbolKind::Data));
        let counter = declare(object, "counter", Binding::Global, SymbolKind::ThreadLocal);
        let mut define = |symbol, kind, fill: &dyn Fn(&mut Chunk)| {
            object.define(symbol, Section::standard(kind), chunk(format, fill))
        };
        define(text, SectionKind::Strings(1), &|chunk| chunk.bytes(b"a\"b\n\0"));
        define(large, SectionKind::Zeroed, &|chunk| chunk.zeros(4_000_000));
        define(counter, SectionKind::ThreadData, &|chunk| chunk.integer(7, 4));
        define(pair, SectionKind::ReadOnly, &|chunk| {
            let label = chunk.new_label();
            chunk.integer(1, 4);
            chunk.bind(label);
            chunk.integer(2, 4);
        });
        define(table, SectionKind::ReadOnlyAfterRelocation, &|chunk| {
            chunk.align(8);
            chunk.address(FixupKind::Absolute64, text, 1);
            chunk.address(FixupKind::Absolute64, missing, 0);
            chunk.difference(4, Target::LabelIn(pair, Label(0)), table, 0);
        });
        object.define_alias(second, pair, 4, 4);
        object.define_common(shared, 16, 4);
    });
}

#[test]
fn a_comdat_function_keeps_its_tables_and_can_be_unwound() {
    let main = r#"
        #include <unwind.h>
        int call(int (*)(void));
        int personality(void) { return 0; }
        static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
            char *data = _Unwind_GetLanguageSpecificData(context);
            *(int *)found = data ? *data : 2 * *(int *)found;
            return *(int *)found == 42 ? _URC_END_OF_STACK : _URC_NO_REASON;
        }
        static int trace(void) { int found = 0; _Unwind_Backtrace(visit, &found); return found; }
        int main(void) { return call(trace) != 42; }"#;
    run(main, true, |object, format| {
        let call = declare(object, "call", Binding::Weak, SymbolKind::Function);
        let personality = declare(object, "personality", Binding::Global, SymbolKind::Function);
        let code = chunk(format, |chunk| {
            let (start, data) = (chunk.new_label(), chunk.new_label());
            chunk.begin_frame(Frame {
                personality: Some(personality),
                language_data: Some(data),
                is_for_debugger: false,
            });
            chunk.bind(start);
            chunk.bytes(b"\x53"); // push %rbx
            chunk.cfi(Cfi::DefCfaOffset(16));
            chunk.cfi(Cfi::Offset { register: 3, offset: -16 });
            chunk.align_code(128, u32::MAX);
            chunk.bytes(b"\xff\xd7\x5b"); // call *%rdi; pop %rbx
            chunk.cfi(Cfi::DefCfaOffset(8));
            chunk.bytes(b"\xc3");
            chunk.switch_to(Part::ExceptionTable);
            chunk.bind(data);
            chunk.integer(21, 1);
            chunk.difference(4, start, data, 0);
        });
        object.define(
            call,
            Section {
                comdat: Some(b"call"[..].into()),
                ..Section::with_suffix(SectionKind::Text, b"call")
            },
            code,
        );
    });
}

#[test]
fn branches_grow_only_when_they_must() {
    static JUMP: Branch = Branch {
        short: BranchForm {
            bytes: [0xeb, 0, 0, 0, 0, 0, 0, 0],
            length: 2,
            field: 1,
            kind: FixupKind::Relative8,
            addend: -1,
        },
        long: BranchForm {
            bytes: [0xe9, 0, 0, 0, 0, 0, 0, 0],
            length: 5,
            field: 1,
            kind: FixupKind::Relative32,
            addend: -4,
        },
    };
    // The second jump grows, which pushes the first one's target out of reach.
    for (filler, start) in [(122, &b"\xeb\x7f\xe9"[..]), (123, b"\xe9\x80\0\0\0\xe9")] {
        let code = chunk(Format::Elf, |chunk| {
            let (near, far) = (chunk.new_label(), chunk.new_label());
            chunk.stream().branch(&JUMP, near);
            chunk.stream().branch(&JUMP, far);
            chunk.zeros(filler);
            chunk.bind(near);
            chunk.zeros(100);
            chunk.bind(far);
        });
        assert!(code.bytes().starts_with(start));
    }
}

#[test]
fn section_indices_can_exceed_sixteen_bits() {
    let mut object = Object::new(X86, Format::Elf, b"many.c");
    for number in 0..70_000 {
        let name = format!("v{number}");
        let symbol = declare(&mut object, &name, Binding::Global, SymbolKind::Data);
        object.define(
            symbol,
            Section::with_suffix(SectionKind::Data, name.as_bytes()),
            chunk(Format::Elf, |chunk| chunk.integer(number, 4)),
        );
    }
    let bytes = object.finish().unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let section = file
        .section_by_index(file.symbol_by_name("v69999").unwrap().section_index().unwrap())
        .unwrap();
    assert_eq!(
        (section.name(), section.data()),
        (Ok(".data.v69999"), Ok(&69_999u32.to_le_bytes()[..]))
    );
}

#[test]
fn impossible_contents_are_errors() {
    let finish = |section, fill: fn(&mut Chunk)| {
        let mut object = Object::new(X86, Format::Elf, b"");
        declare(&mut object, "outside", Binding::Global, SymbolKind::Data);
        object.append(section, chunk(Format::Elf, fill));
        object.finish().unwrap_err()
    };
    let zeroed = Section::named(&b".bss.mine"[..], SectionKind::Data);
    assert_eq!(
        finish(zeroed, |chunk| chunk.integer(1, 1)),
        Error::NonZeroInZeroSection(".bss.mine".into())
    );
    let data = Section::standard(SectionKind::Data);
    assert_eq!(
        finish(data.clone(), |chunk| chunk.difference(4, SymbolId(0), SymbolId(0), 0)),
        Error::DifferenceAcrossSections
    );
    assert_eq!(finish(data, |chunk| chunk.zeros(1 << 40)), Error::TooLarge);
}
