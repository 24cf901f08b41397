//! Types as C spells them, for messages.

use wyrm_ir::FloatKind;
use wyrm_preprocess::{Name, Names};

use super::{FunctionType, IntType, Length, Qualifiers, Rank, Type, TypeKind, Types};

impl Types {
    /// As it is written.
    pub fn spell(&self, ty: Type, names: &Names) -> String {
        Printer { types: self, names, keeps_typedefs: true }.declare(ty, String::new())
    }

    /// In quotes, and again without typedefs if that differs: `'size_t' (aka 'unsigned long')`.
    pub fn show(&self, ty: Type, names: &Names) -> String {
        let [written, plain] = [true, false].map(|keeps_typedefs| {
            Printer { types: self, names, keeps_typedefs }.declare(ty, String::new())
        });
        if written == plain || plain.contains("(unnamed") {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{plain}')")
        }
    }
}

struct Printer<'a> {
    types: &'a Types,
    names: &'a Names,
    keeps_typedefs: bool,
}

impl Printer<'_> {
    /// A declaration of `inner` as a `ty`.
    fn declare(&self, ty: Type, inner: String) -> String {
        let qualifiers = qualifier_words(ty.qualifiers());
        let typedef_name = self.types.decoration(ty).typedef_name;
        let suffixed = |suffix: String| {
            if inner.starts_with('*') {
                format!("({inner}){suffix}")
            } else {
                format!("{inner}{suffix}")
            }
        };
        let base = match self.types.kind(ty) {
            _ if self.keeps_typedefs && typedef_name != Name::EMPTY => {
                self.names.show(typedef_name).into_owned()
            }
            TypeKind::Pointer(pointee) => {
                return self.declare(pointee, format!("*{qualifiers}{inner}").trim_end().into());
            }
            TypeKind::Array(element, length) => {
                let length = match length {
                    Length::Fixed(count) => format!("[{count}]"),
                    Length::Variable(_) => "[*]".into(),
                    Length::Unknown => "[]".into(),
                };
                return self.declare(element, suffixed(length));
            }
            TypeKind::Function(id) => {
                let function = self.types[id];
                return self.declare(function.result, suffixed(self.parameters(function)));
            }
            kind => self.base(kind),
        };
        let space = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{space}{inner}")
    }

    fn parameters(&self, function: FunctionType) -> String {
        let types = self.types[function.parameters].iter();
        let mut list: Vec<_> = types.map(|&ty| self.declare(ty, String::new())).collect();
        list.extend(function.is_variadic.then(|| "...".into()));
        if list.is_empty() && function.has_prototype {
            return "(void)".into();
        }
        format!("({})", list.join(", "))
    }

    fn base(&self, kind: TypeKind) -> String {
        let tagged = |keyword: &str, name: Name| match name {
            Name::EMPTY => format!("{keyword} (unnamed)"),
            _ => format!("{keyword} {}", self.names.show(name)),
        };
        match kind {
            TypeKind::Void => "void".into(),
            TypeKind::NullPointer => "nullptr_t".into(),
            TypeKind::Int(int) => integer_name(int),
            TypeKind::Float(FloatKind::Half) => "_Float16".into(),
            TypeKind::Float(FloatKind::BFloat) => "__bf16".into(),
            TypeKind::Float(FloatKind::Single) => "float".into(),
            TypeKind::Float(FloatKind::Double) => "double".into(),
            kind @ TypeKind::Float(_) if kind == self.types.kind(Type::LONG_DOUBLE) => {
                "long double".into()
            }
            TypeKind::Float(FloatKind::X87 | FloatKind::Quad) => "__float128".into(),
            TypeKind::Complex(part) => format!("_Complex {}", self.declare(part, String::new())),
            TypeKind::Vector(lane, count) => {
                format!("vector of {count} {}", self.declare(lane, String::new()))
            }
            TypeKind::Enum(id) => tagged("enum", self.types[id].name),
            TypeKind::Record(id) if self.types[id].is_union => tagged("union", self.types[id].name),
            TypeKind::Record(id) => tagged("struct", self.types[id].name),
            _ => "<error>".into(),
        }
    }
}

fn integer_name(int: IntType) -> String {
    let name = match int.rank {
        Rank::Bool => return "_Bool".into(),
        Rank::PlainChar => return "char".into(),
        Rank::Char if int.is_signed => "signed char",
        Rank::Char => "char",
        Rank::BitPrecise => &format!("_BitInt({})", int.bits),
        Rank::Short => "short",
        Rank::Int => "int",
        Rank::Long => "long",
        Rank::LongLong => "long long",
        Rank::Int128 => "__int128",
    };
    if int.is_signed { name.into() } else { format!("unsigned {name}") }
}

fn qualifier_words(qualifiers: Qualifiers) -> String {
    let words = Qualifiers::all().iter().zip(["const ", "volatile ", "restrict ", "_Atomic "]);
    let present = words.filter(|&(qualifier, _)| qualifiers.contains(qualifier));
    present.map(|(_, word)| word).chain([qualifiers.space().keyword()]).collect()
}
