//! Replaces `printf` and its kin with simpler calls where the format allows it and the result is
//! not used. This is a serial step, since it adds declarations and strings to the module.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use wyrm_ir::{
    Align, Data, FnFlags, Function, FunctionDecl, Global, GlobalId, GlobalKind, IdSet, Linkage,
    Module, Opcode, Program, Signature, TailKind, Type, UnnamedAddr, Value, Variable,
};

use crate::fold;
use crate::library::{allows_builtin, builtin_name};

const REWRITTEN: [&[u8]; 6] =
    [b"printf", b"fprintf", b"sprintf", b"fputs", b"__printf_chk", b"__fprintf_chk"];

/// The call that takes another's place.
struct Simpler {
    name: &'static str,
    result: Type,
    arguments: SmallVec<[Argument; 4]>,
}

enum Argument {
    Same(Value),
    Int(Type, usize),
    Text(Vec<u8>),
}

/// What a format and its arguments come to.
enum Output<'a> {
    /// The format itself, which has no conversions, and its bytes.
    Literal(Value, &'a [u8]),
    String(Value),
    Line(Value),
    Character(Value),
}

pub(crate) fn run(program: &mut Program) {
    let mut callees = IdSet::default();
    for (id, global) in program.module.globals.iter() {
        if global.is_declaration() && REWRITTEN.contains(&&*global.name) {
            callees.insert(id);
        }
    }
    if callees.iter().next().is_none() {
        return;
    }
    let mut plans = Vec::new();
    for (caller, f) in program.functions() {
        let uses = LazyCell::new(|| f.use_counts());
        for call in f.values().filter(|&call| f.opcode(call) == Opcode::Call) {
            if f.direct_callee(call).is_some_and(|callee| callees.contains(callee))
                && let Some(simpler) = plan(&program.module, f, call)
                && uses[call] == 0
            {
                plans.push((caller, call, simpler));
            }
        }
    }
    let globals = program.module.globals.iter().filter(|_| !plans.is_empty());
    let mut names = (globals.filter(|(_, global)| !matches!(global.kind, GlobalKind::Removed)))
        .map(|(id, global)| (global.name.clone(), id))
        .collect();
    for (caller, call, simpler) in plans {
        rewrite(program, &mut names, (caller, call), simpler);
    }
}

fn plan(module: &Module, f: &Function, call: Value) -> Option<Simpler> {
    use Argument::{Int, Same, Text};
    let (attrs, name) = (&module.signatures[f.signature].attrs, builtin_name(module, f, call)?);
    let formatted = |format, rest| output(module, f, format, rest);
    let to = |name, result, arguments| Simpler { name, result, arguments };
    let simpler = match (name, f.arguments(call)) {
        (b"printf", &[format, ref rest @ ..]) | (b"__printf_chk", &[_, format, ref rest @ ..]) => {
            match formatted(format, rest)? {
                Output::Literal(_, &[byte]) => {
                    to("putchar", Type::I32, smallvec![Int(Type::I32, byte.into())])
                }
                Output::Literal(_, [line @ .., b'\n']) => {
                    to("puts", Type::I32, smallvec![Text(line.into())])
                }
                Output::Line(text) => to("puts", Type::I32, smallvec![Same(text)]),
                Output::Character(byte) => to("putchar", Type::I32, smallvec![Same(byte)]),
                _ => return None,
            }
        }
        (b"fprintf", &[file, format, ref rest @ ..])
        | (b"__fprintf_chk", &[file, _, format, ref rest @ ..]) => {
            to_file(file, formatted(format, rest)?)?
        }
        (b"fputs", &[text, file]) if !attrs.flags.contains(FnFlags::OPTSIZE) => {
            to_file(file, Output::Literal(text, fold::data::string(module, f, text)?))?
        }
        (b"sprintf", &[buffer, format, ref rest @ ..]) => match formatted(format, rest)? {
            Output::Literal(text, _) | Output::String(text) => {
                to("strcpy", Type::PTR, smallvec![Same(buffer), Same(text)])
            }
            _ => return None,
        },
        _ => return None,
    };
    (allows_builtin(attrs, simpler.name.as_bytes())
        && !attrs.flags.contains(FnFlags::OPTNONE)
        && f[call].tail_kind() != TailKind::MustTail)
        .then_some(simpler)
}

fn output<'a>(
    module: &'a Module,
    f: &Function,
    format: Value,
    rest: &[Value],
) -> Option<Output<'a>> {
    Some(match (fold::data::string(module, f, format)?, rest) {
        (b"%s", &[text]) if f.ty(text) == Type::PTR => Output::String(text),
        (b"%s\n", &[text]) if f.ty(text) == Type::PTR => Output::Line(text),
        (b"%c", &[byte]) if f.ty(byte) == Type::I32 => Output::Character(byte),
        (text, _) if !text.contains(&b'%') => Output::Literal(format, text),
        _ => return None,
    })
}

fn to_file(file: Value, output: Output) -> Option<Simpler> {
    use Argument::{Int, Same};
    let (name, result, mut arguments): (_, _, SmallVec<_>) = match output {
        Output::Literal(_, &[byte]) => ("fputc", Type::I32, smallvec![Int(Type::I32, byte.into())]),
        Output::Literal(text, bytes @ [_, ..]) => {
            let size = Int(Type::I64, bytes.len());
            ("fwrite", Type::I64, smallvec![Same(text), size, Int(Type::I64, 1)])
        }
        Output::String(text) => ("fputs", Type::I32, smallvec![Same(text)]),
        Output::Character(byte) => ("fputc", Type::I32, smallvec![Same(byte)]),
        _ => return None,
    };
    arguments.push(Same(file));
    Some(Simpler { name, result, arguments })
}

fn rewrite(
    program: &mut Program,
    names: &mut FxHashMap<Box<[u8]>, GlobalId>,
    (caller, call): (GlobalId, Value),
    Simpler { name, result, arguments }: Simpler,
) {
    // A program that has something of its own by that name keeps the call as it is.
    let is_library = |&id: &GlobalId| {
        program.module.globals[id].is_declaration() && program.module.signature_of(id).is_some()
    };
    if !names.get(name.as_bytes()).is_none_or(is_library) {
        return;
    }
    let Some(mut f) = program.bodies[caller].take() else { return };
    let value = |argument| match argument {
        Argument::Same(value) => value,
        Argument::Int(ty, number) => f.int(ty, number as i64),
        Argument::Text(bytes) => f.global(Type::PTR, add_string(program, bytes), 0),
    };
    let arguments: SmallVec<[Value; 4]> = arguments.into_iter().map(value).collect();
    let types: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| f.ty(argument)).collect();
    let mut signature = Signature::new(result, &types);
    let declared = program.module.signatures.intern(signature.clone());
    let callee = *names.entry(name.as_bytes().into()).or_insert_with(|| {
        let declaration = FunctionDecl { signature: declared, has_body: false };
        program.add_global(Global::new(name.as_bytes(), GlobalKind::Function(declaration)))
    });
    let (original, callee) = (f[call], f.global(Type::PTR, callee, 0));
    signature.attrs.flags = program.module.signatures[original.signature()].attrs.flags;
    let site = program.module.signatures.intern(signature);
    let mut simpler = f.make_call(Opcode::Call, result, site, callee, &arguments);
    simpler.set_tail_kind(original.tail_kind());
    f[call] = simpler.inheriting(&original);
    program.bodies[caller] = Some(f);
}

fn add_string(program: &mut Program, mut bytes: Vec<u8>) -> GlobalId {
    bytes.push(0);
    let ty = program.module.types.array(Type::I8, bytes.len() as u64);
    let variable = Variable {
        ty: ty.expect("a longer string has a type"),
        initializer: Some(Data { bytes, ..Data::default() }),
        constant: true,
        externally_initialized: false,
        debug: Vec::new(),
    };
    program.add_global(Global {
        linkage: Linkage::Private,
        dso_local: true,
        unnamed_addr: UnnamedAddr::Global,
        align: Some(Align::BYTE),
        ..Global::new(b"", GlobalKind::Variable(variable))
    })
}
