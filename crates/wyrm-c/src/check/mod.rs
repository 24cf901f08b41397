//! C's rules: the parser calls in as it recognizes each phrase, and gets back checked nodes.
//!
//! A fault is reported at once and leaves [`ERROR`] or [`Type::ERROR`] behind, about which nothing
//! more is said.

mod asm;
mod attributes;
mod builtins;
mod calls;
mod conversions;
mod declarations;
mod declarators;
mod functions;
mod initializers;
mod lints;
mod literals;
mod neon;
mod opencl;
mod operands;
mod operators;
mod overloads;
mod scopes;
mod statements;
mod symbols;
mod tags;

use rustc_hash::{FxHashMap, FxHashSet};
use wyrm_ir::{Align, IdVec, Int, Visibility};
use wyrm_preprocess::{Diagnostic, Name, Preprocessor, Session, Span, Warning};

pub use self::asm::WrittenOperand;
pub use self::attributes::{Argument, Attribute, AttributeRule, Effect};
pub use self::builtins::is_builtin;
pub use self::declarations::{Specifiers, Storage};
pub use self::declarators::{Declarator, Derivation, Parameters, Position};
use self::functions::Function;
pub use self::initializers::Initialization;
pub use self::operands::Mark;
use self::overloads::{Candidate, Condition};
pub use self::scopes::{Binding, Namespace};
use self::scopes::{EnumeratorId, Scopes, TypedefId};
use self::symbols::Facts;
pub use self::tags::{TagKind, TagUse};
use crate::ast::{Expr, ExprFlags, ExprId, ExprKind, FloatPragmas, Reference, SymbolId, Unit};
use crate::eval::{self, Constant};
use crate::options::Options;
use crate::types::{FieldId, RecordId, Type, TypeKind, Types};

/// The expression that stands for any that is wrong.
pub const ERROR: ExprId = ExprId(0);

/// A name and where it is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// What the pragmas so far ask for.
#[derive(Default)]
pub struct Pragmas {
    pub packing: Option<Align>,
    pub visibility: Vec<Visibility>,
    pub floats: FloatPragmas,
    /// For each open `clang attribute push`, what every function gets.
    pub function_attributes: Vec<Vec<Attribute>>,
    /// `clang optimize off`
    pub is_unoptimized: bool,
    /// The names to make weak once they are declared.
    weak: FxHashSet<Name>,
    /// Each with what it is to be an alias of.
    weak_aliases: Vec<(Identifier, Name)>,
    /// `redefine_extname`
    pub link_names: Vec<(Name, Name)>,
}

struct Typedef {
    ty: Type,
    span: Span,
    deprecated: Option<Name>,
}

struct Enumerator {
    value: Int,
    ty: Type,
    /// The enumeration, which need not be its type.
    owner: Type,
    span: Span,
    deprecated: Option<Name>,
}

pub struct Checker<'a, 'p> {
    pub preprocessor: &'a mut Preprocessor<'p>,
    pub options: &'a Options,
    pub unit: Unit,
    pub scopes: Scopes,
    pub pragmas: Pragmas,
    /// How many `__extension__` keywords are in force.
    pub extensions: u32,
    /// How many operands of `sizeof` and its like are open.
    pub unevaluated: u32,
    /// How many branches are open that a constant condition rules out.
    pub dead_branches: u32,
    /// How far the latest initializer reached into a flexible array member.
    initialized_extent: u64,
    typedefs: IdVec<TypedefId, Typedef>,
    enumerators: IdVec<EnumeratorId, Enumerator>,
    facts: IdVec<SymbolId, Facts>,
    candidates: FxHashMap<Name, Vec<Candidate>>,
    conditions: Vec<Condition>,
    /// The field that has the name, or the anonymous one that leads to it.
    members: FxHashMap<(RecordId, Name), FieldId>,
    /// The tags whose braces are open.
    open_tags: Vec<Type>,
    early_attributes: FxHashMap<Type, Vec<Attribute>>,
    function: Function,
    /// What the definitions being read refer to, innermost last.
    references: Vec<Reference>,
    /// What must be evaluated before the types being read can be used.
    measures: Vec<ExprId>,
    va_list: Type,
    opencl: opencl::OpenCl,
    neon: neon::Neon,
    /// The symbol of the next function to be defined, if that is one of the compiler's own.
    defined_next: Option<SymbolId>,
}

impl<'a, 'p> Checker<'a, 'p> {
    pub fn new(preprocessor: &'a mut Preprocessor<'p>, options: &'a Options) -> Self {
        let mut checker = Self {
            preprocessor,
            options,
            unit: Unit {
                types: Types::new(options.target.arch, options.dialect.char_is_signed),
                ..Unit::default()
            },
            scopes: Scopes::default(),
            pragmas: Pragmas::default(),
            extensions: 0,
            unevaluated: 0,
            dead_branches: 0,
            initialized_extent: 0,
            typedefs: IdVec::default(),
            enumerators: IdVec::default(),
            facts: IdVec::default(),
            candidates: FxHashMap::default(),
            conditions: Vec::new(),
            members: FxHashMap::default(),
            open_tags: Vec::new(),
            early_attributes: FxHashMap::default(),
            function: Function::default(),
            references: Vec::new(),
            measures: Vec::new(),
            va_list: Type::ERROR,
            opencl: opencl::OpenCl::default(),
            neon: neon::Neon::default(),
            defined_next: None,
        };
        checker.node(ExprKind::Error, Type::ERROR, ExprFlags::empty(), Span::NONE);
        checker.declare_builtin_types();
        if options.is_opencl() {
            checker.declare_opencl_types();
        }
        checker
    }
}

/// Reporting.
impl Checker<'_, '_> {
    #[inline]
    pub fn session(&mut self) -> &mut Session {
        &mut self.preprocessor.session
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.session().error(span, message)
    }

    /// Reports an error in an expression.
    #[cold]
    fn fail(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        ERROR
    }

    /// Reports an error whose message shows a type in place of `{}`, unless the type is itself one.
    #[cold]
    fn fail_on(&mut self, span: Span, message: &str, ty: Type) -> ExprId {
        if self.kind(ty) == TypeKind::Error {
            return ERROR;
        }
        self.fail(span, message.replace("{}", &self.show(ty)))
    }

    #[cold]
    pub fn warn(
        &mut self,
        warning: Warning,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.session().warn(warning, span, message)
    }

    #[inline]
    fn may_warn(&self, warning: Warning) -> bool {
        self.preprocessor.session.may_warn(warning)
    }

    /// Under `-pedantic`, says that `what` is not in the chosen standard.
    pub fn extension(&mut self, span: Span, what: &str) {
        if self.may_warn(Warning::Pedantic)
            && self.extensions == 0
            && !self.session().sources.is_written_in_system_header(span)
        {
            self.warn(Warning::Pedantic, span, format!("{what} is an extension"));
        }
    }

    /// The same, for what is standard from some year on.
    #[inline]
    pub fn extension_before(&mut self, year: u16, span: Span, what: &str) {
        if !self.is_at_least(year) {
            self.extension(span, what);
        }
    }

    #[inline]
    pub fn is_at_least(&self, year: u16) -> bool {
        self.options.dialect.year >= year
    }

    pub fn show(&self, ty: Type) -> String {
        self.unit.types.show(ty, &self.preprocessor.session.names)
    }

    pub fn quote(&self, name: Name) -> String {
        format!("'{}'", self.preprocessor.session.names.show(name))
    }

    #[inline]
    pub fn spelling(&self, name: Name) -> &[u8] {
        &self.preprocessor.session.names[name]
    }

    fn intern(&mut self, spelling: &[u8]) -> Name {
        self.session().names.intern(spelling)
    }

    /// `; did you mean 'x'?`, if one of the candidates is close to `name`.
    fn suggestion(&self, name: Name, candidates: impl Iterator<Item = Name>) -> String {
        const LONGEST: usize = 100;
        let (names, length) = (&self.preprocessor.session.names, self.spelling(name).len());
        let (wrong, most) = (names.show(name), length / 3);
        let near =
            candidates.filter(|&it| length <= LONGEST && names[it].len().abs_diff(length) <= most);
        let best = near.map(|it| (strsim::osa_distance(&wrong, &names.show(it)), it)).min();
        let best = best.filter(|&(distance, _)| (1..=most).contains(&distance));
        best.map_or(String::new(), |(_, best)| format!("; did you mean {}?", self.quote(best)))
    }
}

/// Making and reading nodes.
impl Checker<'_, '_> {
    #[inline]
    fn node(&mut self, kind: ExprKind, ty: Type, flags: ExprFlags, span: Span) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, flags, span })
    }

    /// What a node takes over from an operand.
    #[inline]
    fn inherited(&self, operand: ExprId) -> ExprFlags {
        self.unit[operand].flags & ExprFlags::INHERITED
    }

    #[inline]
    pub fn type_of(&self, expr: ExprId) -> Type {
        self.unit[expr].ty
    }

    #[inline]
    fn span_of(&self, expr: ExprId) -> Span {
        self.unit[expr].span
    }

    #[inline]
    fn is_lvalue(&self, expr: ExprId) -> bool {
        self.unit[expr].flags.contains(ExprFlags::LVALUE)
    }

    #[inline]
    fn kind(&self, ty: Type) -> TypeKind {
        self.unit.types.kind(ty)
    }

    /// A constant of an integer type that holds `value`.
    #[inline]
    pub fn integer(&mut self, value: i64, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Int(value as u64), ty, ExprFlags::empty(), span)
    }

    #[inline]
    fn integer_kind(&mut self, value: Int, ty: Type) -> ExprKind {
        match value.width() {
            65.. => ExprKind::Number(self.unit.numbers.push(value.unsigned())),
            _ if self.unit.types.is_signed(ty) => ExprKind::Int(value.signed() as u64),
            _ => ExprKind::Int(value.unsigned() as u64),
        }
    }

    fn float(&mut self, bits: u128, ty: Type, span: Span) -> ExprId {
        let number = self.unit.numbers.push(bits);
        self.node(ExprKind::Number(number), ty, ExprFlags::empty(), span)
    }

    /// The value of an integer constant expression in the strict sense.
    #[inline]
    fn literal(&self, expr: ExprId) -> Option<Int> {
        eval::literal(&self.unit, expr)?.int()
    }

    /// Whether a condition is a literal, and true.
    #[inline]
    pub fn literal_truth(&self, condition: ExprId) -> Option<bool> {
        self.literal(condition).map(|value| !value.is_zero())
    }

    /// Turns an expression into a number, if its value is known.
    fn fold(&mut self, expr: ExprId) -> ExprId {
        let ty = self.type_of(expr);
        self.unit.exprs[expr].kind = match eval::constant(&self.unit, expr) {
            Some(Constant::Int(value)) if self.unit.types.is_integer(ty) => {
                self.integer_kind(value, ty)
            }
            Some(Constant::Float(bits)) if self.unit.types.is_float(ty) => {
                ExprKind::Number(self.unit.numbers.push(bits))
            }
            _ => return expr,
        };
        expr
    }

    /// Makes a value fit to be the operand of several nodes.
    fn share(&mut self, value: ExprId) -> ExprId {
        self.node(
            ExprKind::Shared(value),
            self.type_of(value),
            self.inherited(value),
            self.span_of(value),
        )
    }

    /// The value of an expression that must be an integer constant, and its type.
    fn typed_constant(&mut self, expr: ExprId) -> Option<(Int, Type)> {
        let value = self.value(expr);
        let (ty, span) = (self.type_of(value), self.span_of(value));
        if !self.unit.types.is_integer(ty) {
            self.fail_on(span, "integer constant expression must have integer type, not {}", ty);
            return None;
        }
        let constant = self.literal(value).or_else(|| {
            let folded = eval::required_constant(&self.unit, value)?.int()?;
            self.extension(span, "folding this expression to a constant");
            Some(folded)
        });
        if constant.is_none() {
            self.error(span, "expression is not an integer constant expression");
        }
        Some((constant?, ty))
    }

    /// The same as a plain number, which saturates.
    pub fn constant(&mut self, expr: ExprId) -> Option<i128> {
        let (value, ty) = self.typed_constant(expr)?;
        Some(self.exact(value, ty))
    }

    fn exact(&self, value: Int, ty: Type) -> i128 {
        if self.unit.types.is_signed(ty) {
            value.signed()
        } else {
            value.unsigned().try_into().unwrap_or(i128::MAX)
        }
    }
}
