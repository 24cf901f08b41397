//! Calls, and debug records, whose operands are those of the calls that they replaced.

use smallvec::SmallVec;
use wyrm_ir::debug::RecordKind;
use wyrm_ir::{Block, Bundle, FnFlags, Id, Opcode, Param, Signature, TailKind, Type, Value};

use super::function::BodyParser;
use super::lexer::Kind;
use super::parser::unexpected;
use crate::build::{Call, Callee, MetadataArgument, ModuleBuilder, Referent, Ty};
use crate::error::{Result, bail};

#[derive(Default)]
struct Arguments {
    values: SmallVec<[Value; 8]>,
    metadata: Vec<MetadataArgument>,
}

impl BodyParser<'_, '_> {
    pub fn call(&mut self, opcode: Opcode, tail: TailKind) -> Result<Option<Value>> {
        let fast_math = self.parser.flags(opcode)?;
        let mut site = Signature { convention: self.parser.convention()?, ..Signature::default() };
        site.result.attrs = self.parser.param_attributes()?;
        let callee_type =
            Ty::pointer(self.parser.module.target.arch, self.parser.address_space()?)?;
        let stated = self.parser.any_type()?;
        let callee = self.callee(callee_type)?;
        let mut arguments = self.arguments(&mut site)?;
        settle_type(&mut site, &stated)?;
        site.attrs = self.parser.function_attributes()?;
        if self.parser.at(b'[') {
            site.bundles = self.list(*b"[]", |parser| parser.bundle(&mut arguments))?;
        }
        let targets = if opcode == Opcode::Call { Vec::new() } else { self.targets(opcode)? };
        let signature = ModuleBuilder::intern_signature(self.body.module, site)?;
        let Arguments { values: arguments, metadata } = &arguments;
        let targets = &targets;
        let call =
            Call { opcode, callee, signature, arguments, metadata, targets, tail, fast_math };
        self.body.call(&self.parser.nodes, &call)
    }

    fn callee(&mut self, ty: Type) -> Result<Callee> {
        let name = self.parser.token;
        if name.kind == Kind::Global {
            let referent = match self.parser.symbols.globals.get(&name.into()) {
                Some(global) => self.referents[global.index()],
                // An intrinsic need not be declared.
                None => Referent::of(name.text, FnFlags::empty()),
            };
            if let Some(callee) = referent.callee(name.text).map_err(|f| f.at(name.offset))? {
                self.parser.advance();
                return Ok(callee);
            }
        }
        self.value(ty).map(Callee::Value)
    }

    fn arguments(&mut self, site: &mut Signature) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        self.list(*b"()", |parser| {
            if parser.parser.eat_word("metadata") {
                arguments.metadata.push(parser.metadata_argument()?);
            } else if parser.parser.eat_kind(Kind::Ellipsis).is_none() {
                let param = parser.parser.param()?;
                arguments.values.push(parser.value(param.ty)?);
                site.params.push(param);
            }
            Ok(())
        })?;
        Ok(arguments)
    }

    fn bundle(&mut self, arguments: &mut Arguments) -> Result<Bundle> {
        let tag = String::from_utf8_lossy(&self.parser.string()?).into();
        let operands = self.list(*b"()", Self::typed_value)?;
        arguments.values.extend_from_slice(&operands);
        Ok(Bundle { tag, len: operands.len() as u32 })
    }

    fn targets(&mut self, opcode: Opcode) -> Result<Vec<Block>> {
        self.parser.expect_word("to")?;
        let mut targets = vec![self.label()?];
        if opcode == Opcode::Invoke {
            self.parser.expect_word("unwind")?;
            targets.push(self.label()?);
        } else {
            targets.extend(self.list(*b"[]", Self::label)?);
        }
        Ok(targets)
    }

    fn metadata_argument(&mut self) -> Result<MetadataArgument> {
        let values = if self.parser.token.text == b"DIArgList" {
            self.parser.advance();
            self.list(*b"()", Self::tracked_value)?.into_iter().collect()
        } else if self.parser.at_node() {
            return self.parser.node_reference().map(MetadataArgument::Node);
        } else {
            self.tracked_value()?.map(|value| SmallVec::from_slice(&[value]))
        };
        Ok(MetadataArgument::Values(values.unwrap_or_default()))
    }

    /// A value that debug information reads, unless it is a constant that a record cannot hold.
    fn tracked_value(&mut self) -> Result<Option<Value>> {
        let ty = self.parser.ty()?;
        if self.parser.token.kind == Kind::Local {
            return self.value(ty).map(Some);
        }
        let constant = self.parser.constant(ty)?;
        Ok(self.body.tracked_constant(&crate::build::scalar_node(&self.parser.constants[constant])))
    }

    pub fn debug_record(&mut self) -> Result<()> {
        let name = self.parser.advance();
        let kind = match name.text {
            b"dbg_value" | b"dbg_assign" | b"dbg_declare_value" => RecordKind::Value,
            b"dbg_declare" => RecordKind::Declare,
            b"dbg_label" => RecordKind::Label,
            _ => return Err(unexpected(name, "an instruction or a debug record")),
        };
        let mut operands = self.list(*b"()", Self::metadata_argument)?;
        let Some(MetadataArgument::Node(location)) = operands.pop() else {
            bail!("a debug record must end with its location");
        };
        let loc = self.body.location(&self.parser.nodes, location)?;
        self.body.record(&self.parser.nodes, self.body.anchor(), kind, &operands, loc)
    }
}

/// A call states either its result type or, as a variadic one must, its whole function type.
fn settle_type(site: &mut Signature, stated: &Ty) -> Result<()> {
    let Ty::Function(function) = stated else {
        return stated.value().map(|ty| site.result.ty = ty);
    };
    let fixed = function.params.iter().flatten();
    let count = fixed.clone().count();
    let passed = site.params.iter().map(|Param { ty, .. }| ty);
    if !passed.take(if function.variadic { count } else { usize::MAX }).eq(fixed) {
        bail!("the arguments do not match the function type");
    }
    site.result.ty = function.result;
    site.variadic_after = function.variadic.then_some(count as u32);
    Ok(())
}
