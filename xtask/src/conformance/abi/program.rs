//! Writes a C file of random types and signatures that two compilers each build once.
//!
//! Each copy calls the other's functions with known values in every member, and both sides check
//! what they receive. The program prints the number of each case that goes wrong.

use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = r#"
#include <stdarg.h>
int printf(const char *, ...);
#ifdef IS_WYRM
#define OWN(name) wyrm_##name
#define OTHER(name) gcc_##name
#else
#define OWN(name) gcc_##name
#define OTHER(name) wyrm_##name
#endif
#define CHECK(number, holds) if (!(holds)) printf("case %d, line %d, in %s\n", number, __LINE__, __func__)
typedef char bytes4 __attribute__((vector_size(4)));
typedef short shorts4 __attribute__((vector_size(8)));
typedef float floats2 __attribute__((vector_size(8)));
typedef float floats4 __attribute__((vector_size(16)));
typedef long longs2 __attribute__((vector_size(16)));
void OTHER(all)(void);
"#;

/// Each with its width, and whether it is signed.
const INTEGERS: &[(&str, u32, bool)] = &[
    ("_Bool", 1, false),
    ("signed char", 8, true),
    ("unsigned char", 8, false),
    ("short", 16, true),
    ("unsigned short", 16, false),
    ("int", 32, true),
    ("unsigned", 32, false),
    ("long", 64, true),
    ("unsigned long", 64, false),
    ("__int128", 128, true),
];
const FLOATS: &[&str] =
    &["float", "float", "float", "double", "double", "double", "long double", "__float128"];
const VECTORS: &[(&str, usize)] =
    &[("bytes4", 4), ("shorts4", 4), ("floats2", 2), ("floats4", 4), ("longs2", 2)];

/// A type, and a value for it.
struct Object {
    ty: String,
    /// An lvalue in which `@` stands for the object, and its value.
    leaves: Vec<(String, String)>,
}

impl Object {
    fn each_leaf(&self, name: &str, statement: impl Fn(&str, &str) -> String) -> String {
        self.leaves.iter().map(|(path, value)| statement(&path.replace('@', name), value)).collect()
    }

    fn define(&self, name: &str) -> String {
        let stores = self.each_leaf(name, |path, value| format!(" {path} = {value};"));
        format!("  {} {name};{stores}\n", self.ty)
    }

    fn check(&self, name: &str, case: usize) -> String {
        let tests = self.each_leaf(name, |path, value| format!("({path} == {value}) & "));
        format!("  CHECK({case}, {tests}1);\n")
    }
}

struct Generator {
    random: Rng,
    text: String,
    records: usize,
}

pub fn generate(seed: u64, cases: usize) -> String {
    let mut generator =
        Generator { random: Rng::with_seed(seed), text: PRELUDE.into(), records: 0 };
    (0..cases).for_each(|case| generator.case(case));
    let calls: String = (0..cases).map(|case| format!("  call{case}();\n")).collect();
    let main = "#ifndef IS_WYRM\nint main(void) { OWN(all)(); OTHER(all)(); }\n#endif\n";
    format!("{}void OWN(all)(void) {{\n{calls}}}\n{main}", generator.text)
}

impl Generator {
    fn case(&mut self, case: usize) {
        let result = self.object(2);
        let mut arguments: Vec<_> = (0..self.random.usize(1..12)).map(|_| self.object(2)).collect();
        let fixed = match self.random.u8(..4) {
            0 => self.random.usize(1..=arguments.len()),
            _ => arguments.len(),
        };
        let is_variadic = fixed < arguments.len();
        for argument in arguments.iter_mut().skip(fixed - 1).filter(|_| is_variadic) {
            argument.ty = match &*argument.ty {
                "float" => "double".into(),
                ty if INTEGERS.iter().any(|it| it.0 == ty && it.1 < 32) => "int".into(),
                ty => ty.into(),
            };
        }

        // GCC's `va_start` counts stack space for named padding that its own callers do not pass.
        for argument in
            arguments[..fixed].iter_mut().filter(|it| is_variadic && it.leaves.is_empty())
        {
            argument.ty = "int".into();
        }

        let names: Vec<_> = (0..arguments.len()).map(|index| format!("a{index}")).collect();
        let named = || arguments.iter().zip(&names);
        let mut parameters: Vec<_> =
            named().take(fixed).map(|(it, name)| format!("{} {name}", it.ty)).collect();
        parameters.extend(is_variadic.then(|| "...".into()));
        let head = |side| format!("{} {side}(f{case})({})", result.ty, parameters.join(", "));
        let layout: String =
            named().map(|(it, _)| format!("sizeof({0}), _Alignof({0}), ", it.ty)).collect();

        let text = &mut self.text;
        _ = writeln!(text, "{};\n{} {{", head("OTHER"), head("OWN"));
        if is_variadic {
            _ = writeln!(text, "  va_list list; va_start(list, {});", names[fixed - 1]);
            text.extend(
                named()
                    .skip(fixed)
                    .map(|(it, name)| format!("  {0} {name} = va_arg(list, {0});\n", it.ty)),
            );
        }
        text.extend(named().map(|(it, name)| it.check(name, case)));
        _ = writeln!(text, "{}  return r;\n}}", result.define("r"));
        _ = writeln!(
            text,
            "int OWN(layout{case})[] = {{ {layout}}}; extern int OTHER(layout{case})[];"
        );
        _ = writeln!(text, "static void call{case}(void) {{");
        let (ours, theirs) = (format!("OWN(layout{case})"), format!("OTHER(layout{case})"));
        _ = writeln!(text, "  CHECK({case}, !__builtin_memcmp({ours}, {theirs}, sizeof {ours}));");
        text.extend(named().map(|(it, name)| it.define(name)));
        _ = writeln!(text, "  {} r = OTHER(f{case})({});", result.ty, names.join(", "));
        _ = writeln!(text, "{}}}", result.check("r", case));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// A number that fits in so many bits.
    fn number(&mut self, bits: u32, is_signed: bool) -> String {
        let (raw, unused) = (self.random.u64(..), 64 - bits.min(63));
        if is_signed { format!("{}L", raw as i64 >> unused) } else { format!("{}L", raw >> unused) }
    }

    fn object(&mut self, depth: u32) -> Object {
        let (ty, paths, bits, is_signed) =
            match self.random.u8(..if depth == 0 { 12 } else { 12 + 6 * depth as u8 }) {
                0..=4 => {
                    let (ty, bits, is_signed) = self.pick(INTEGERS);
                    (ty.to_owned(), vec!["@".into()], bits, is_signed)
                }
                5..=8 => (self.pick(FLOATS).into(), vec!["@".into()], 20, true),
                9 => {
                    return Object {
                        ty: "void *".into(),
                        leaves: vec![("@".into(), format!("(void *){}", self.number(47, false)))],
                    };
                }
                10 => {
                    let ty = format!("{} _Complex", self.pick(&["float", "double", "long double"]));
                    (ty, vec!["__real__ @".into(), "__imag__ @".into()], 20, true)
                }
                11 => {
                    let (ty, lanes) = self.pick(VECTORS);
                    (ty.into(), (0..lanes).map(|lane| format!("@[{lane}]")).collect(), 7, false)
                }
                _ => return self.record(depth - 1),
            };
        Object {
            ty,
            leaves: paths.into_iter().map(|path| (path, self.number(bits, is_signed))).collect(),
        }
    }

    fn record(&mut self, depth: u32) -> Object {
        let is_union = self.random.u8(..5) == 0;
        let count = self.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6]);
        let (mut members, mut leaves) = (String::new(), Vec::new());
        let active = self.random.usize(..count.max(1));
        for index in 0..count {
            let (declaration, own) = self.member(&format!("m{index}"), depth);
            members += &declaration;
            leaves.extend(own.into_iter().filter(|_| !is_union || index == active));
        }
        let attribute = match self.random.u8(..16) {
            0 | 1 => "__attribute__((packed))",
            2 => "__attribute__((aligned(16)))",
            _ => "",
        };
        self.records += 1;
        let ty = format!("{} r{}", if is_union { "union" } else { "struct" }, self.records);
        _ = writeln!(self.text, "{ty} {{ {members}}} {attribute};");
        Object { ty, leaves }
    }

    fn member(&mut self, name: &str, depth: u32) -> (String, Vec<(String, String)>) {
        if self.random.u8(..4) == 0 {
            let (ty, bits, is_signed) = self.pick(&INTEGERS[..9]);
            let width = self.random.u32(..=bits);
            if width == 0 || self.random.u8(..10) == 0 {
                return (format!("{ty} : {width}; "), Vec::new());
            }
            let leaf = (format!("@.{name}"), self.number(width, is_signed));
            return (format!("{ty} {name} : {width}; "), vec![leaf]);
        }
        let Object { ty, leaves } = self.object(depth);
        let (length, paths) = match self.random.usize(..16) {
            length @ 1..=3 => {
                (format!("[{length}]"), (0..length).map(|at| format!("@.{name}[{at}]")).collect())
            }
            _ => (String::new(), vec![format!("@.{name}")]),
        };
        let within = |path: &String| {
            leaves
                .iter()
                .map(|(leaf, value)| (leaf.replace('@', path), value.clone()))
                .collect::<Vec<_>>()
        };
        (format!("{ty} {name}{length}; "), paths.iter().flat_map(within).collect())
    }
}
