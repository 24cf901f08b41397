//! A function's blocks, variables and calls.
//!
//! A variable is a stack slot, which the optimizer's first pass turns into phis. The slots are in an
//! entry block that callers never see, so their own first block may be the target of a jump.

use std::fmt::Display;

use wyrm_ir::{self as ir, Align, Builder, GlobalId, GlobalKind, Id, Inst, Opcode, SignatureId};

use super::types::{Signature, Type, parameter};
use super::{ModuleBuilder, Symbol};

/// The result of an operation, a parameter or a constant. It can be used wherever every path has
/// computed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    function: u32,
    id: ir::Value,
}

/// A run of operations, which ends with a jump, branch, switch, return or trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    function: u32,
    id: ir::Block,
}

/// A place for values of one type, which can be [set](FunctionBuilder::set) any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    slot: Value,
    ty: ir::Type,
}

/// Appends operations to the current block of one function.
#[must_use = "the function has no body until `finish` is called"]
pub struct FunctionBuilder<'m> {
    module: &'m mut ModuleBuilder,
    /// `None` if the body is going nowhere, after a mistake.
    symbol: Option<Symbol>,
    pub(super) body: ir::Function,
    tag: u32,
    block: ir::Block,
}

impl<'m> FunctionBuilder<'m> {
    pub(super) fn new(
        module: &'m mut ModuleBuilder,
        function: Option<(GlobalId, SignatureId)>,
    ) -> Self {
        let ir = &module.program.module;
        let nothing = || ir.signatures.intern(ir::Signature::new(ir::Type::VOID, &[]));
        let mut body = ir::Function::new(ir, function.map_or_else(nothing, |(_, it)| it));
        let block = body.add_block();
        body.append_jump(ir::Block::ENTRY, block);
        let symbol = function.map(|(id, _)| Symbol { module: module.tag, id });
        Self {
            tag: module.tag.wrapping_add(function.map_or(u32::MAX, |(id, _)| id.0)),
            module,
            symbol,
            body,
            block,
        }
    }

    /// The module, to declare more in.
    pub fn module(&mut self) -> &mut ModuleBuilder {
        self.module
    }

    /// Gives the function its body. Each block that is jumped to or holds anything must have an end.
    pub fn finish(mut self) {
        let is_open = |block| !self.body.insts(block).is_empty() && !self.has_end(block);
        let targets = self.body.blocks().flat_map(|block| self.body.successors(block));
        let open = self
            .body
            .blocks()
            .find(|&it| is_open(it))
            .or(targets.copied().find(|&it| !self.has_end(it)));
        if let Some(block) = open {
            self.complain(format_args!("block {} has no end, such as `ret` or `jump`", block.0));
        }
        if let Some(symbol) = self.symbol.filter(|&it| self.module.global(it).is_some()) {
            self.module.program.bodies[symbol.id] = Some(Box::new(self.body));
        }
    }

    /// A parameter, counted from 0.
    pub fn parameter(&self, index: usize) -> Value {
        self.wrap(self.body.params().get(index).copied().unwrap_or(ir::Value::NONE))
    }

    /// The type of a value. It is `Void` for one that came of a mistake.
    pub fn type_of(&self, value: Value) -> Type {
        if self.owns(value) { Type::lift(self.body.ty(value.id)) } else { Type::Void }
    }

    /// Declares a variable of the type of `initial`, and sets it here. Reading it on a path that
    /// has never set it is undefined behaviour.
    pub fn variable(&mut self, initial: Value) -> Variable {
        let ty = self.type_of(initial).lower();
        let slot = self.stack(ty.bits().div_ceil(8), ty.bits().div_ceil(8).max(1));
        self.set(Variable { slot, ty }, initial);
        Variable { slot, ty }
    }

    /// The value that a variable has now.
    pub fn get(&mut self, Variable { slot, ty }: Variable) -> Value {
        self.with([slot], |b, [slot]| Ok(b.load(ty, slot, b[slot].align())))
    }

    /// Changes a variable.
    pub fn set(&mut self, Variable { slot, ty }: Variable, value: Value) {
        self.with([slot, value], |b, [slot, value]| match b.ty(value) {
            found if found == ty => Ok(b.store(slot, value, b[slot].align())),
            found => Err(format!("a variable of type {ty} cannot be set to {found}")),
        });
    }

    /// The address of `size` bytes in the function's frame, which hold anything at first. Each call
    /// of the function has one such place, even if this is in a loop.
    pub fn stack(&mut self, size: u32, align: u32) -> Value {
        let Some(align) = Align::from_bytes(align.into()) else {
            return self.complain(format_args!("the alignment {align} is not a power of two"));
        };
        let size = self.body.int(ir::Type::I64, size.into());
        let slot = self.body.create(Inst::alloca(size, align));
        self.body.insert_before_terminator(ir::Block::ENTRY, slot);
        self.wrap(slot)
    }

    /// Adds an empty block. The current one stays current.
    pub fn block(&mut self) -> Block {
        Block { function: self.tag, id: self.body.add_block() }
    }

    /// Makes later operations go to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        if let Some(block) = self.target(block) {
            self.block = block;
        }
    }

    /// Whether the current block has its end, so that nothing more can go into it.
    pub fn is_block_ended(&self) -> bool {
        self.has_end(self.block)
    }

    /// Ends the block by going to another.
    pub fn jump(&mut self, target: Block) {
        if let Some(target) = self.target(target) {
            self.with([], |b, []| Ok(b.jump(target)));
        }
    }

    /// Ends the block by going to one of two, as a `Bool` says.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        if let (Some(if_true), Some(if_false)) = (self.target(if_true), self.target(if_false)) {
            self.with([condition], |b, [condition]| Ok(b.branch(condition, if_true, if_false)));
        }
    }

    /// Ends the block by going to the case that an integer equals, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        let targets = [default].into_iter().chain(cases.iter().map(|&(_, block)| block));
        let Some(targets) = targets.map(|it| self.target(it)).collect::<Option<Vec<_>>>() else {
            return;
        };
        self.with([value], |b, [value]| {
            let ty =
                Some(b.ty(value)).filter(|it| it.is_int()).ok_or("`switch` takes an integer")?;
            let operands: Vec<_> =
                [value].into_iter().chain(cases.iter().map(|&(it, _)| b.int(ty, it))).collect();
            Ok(b.terminate(Opcode::Switch, &operands, &targets))
        });
    }

    /// Ends the block by returning a value, or `None` from a `Void` function.
    pub fn ret(&mut self, value: impl Into<Option<Value>>) {
        match value.into() {
            Some(value) => {
                self.with([value], |b, values| Ok(b.terminate(Opcode::Ret, &values, &[])))
            }
            None => self.with([], |b, []| Ok(b.terminate(Opcode::Ret, &[], &[]))),
        };
    }

    /// Ends the block by stopping the process with a signal.
    pub fn trap(&mut self) {
        self.with([], |b, []| {
            b.intrinsic(ir::Intrinsic::Trap, ir::Type::VOID, &[]);
            Ok(b.terminate(Opcode::Unreachable, &[], &[]))
        });
    }

    /// The address of a function or of data.
    pub fn address(&mut self, symbol: Symbol) -> Value {
        let is_known = self.module.global(symbol).is_some();
        let address =
            if is_known { self.body.global(ir::Type::PTR, symbol.id, 0) } else { ir::Value::NONE };
        self.wrap(address)
    }

    /// Calls a function. If its result is `Void`, using the value is a mistake.
    pub fn call(&mut self, function: Symbol, arguments: &[Value]) -> Value {
        let Some(&mut GlobalKind::Function(declared)) =
            self.module.global(function).map(|it| &mut it.kind)
        else {
            return self.complain("what is called is not a function");
        };
        let address = self.address(function);
        self.call_as(declared.signature, address, arguments)
    }

    /// Calls the function at an address.
    pub fn call_indirect(
        &mut self,
        address: Value,
        signature: &Signature,
        arguments: &[Value],
    ) -> Value {
        let module = &self.module.program.module;
        self.call_as(
            module.signatures.intern(signature.lower(module.target.arch)),
            address,
            arguments,
        )
    }

    fn call_as(&mut self, mut signature: SignatureId, callee: Value, arguments: &[Value]) -> Value {
        let Some(arguments) =
            arguments.iter().map(|&it| self.operand(it)).collect::<Option<Vec<_>>>()
        else {
            return self.wrap(ir::Value::NONE);
        };
        let module = &self.module.program.module;
        let declared = &module.signatures[signature];
        if declared.variadic_after.is_some() {
            let extra = arguments.iter().skip(declared.params.len());
            let mut site = declared.clone();
            site.params.extend(extra.map(|&it| parameter(self.body.ty(it), module.target.arch)));
            signature = module.signatures.intern(site);
        }
        let result = declared.result.ty;
        self.with([callee], |b, [callee]| Ok(b.call(result, signature, callee, &arguments)))
    }

    /// Every operation goes through here. The verifier checks later what `emit` does not.
    #[inline]
    pub(super) fn with<const N: usize>(
        &mut self,
        operands: [Value; N],
        emit: impl FnOnce(&mut Builder, [ir::Value; N]) -> Result<ir::Value, String>,
    ) -> Value {
        if operands.iter().any(|&it| self.operand(it).is_none()) {
            return self.wrap(ir::Value::NONE);
        } else if self.is_block_ended() {
            return self
                .complain(format_args!("block {} has ended; use `switch_to`", { self.block.0 }));
        }
        match emit(&mut Builder::new(&mut self.body, self.block), operands.map(|it| it.id)) {
            Ok(value) => self.wrap(value),
            Err(message) => self.complain(message),
        }
    }

    pub(super) fn wrap(&self, id: ir::Value) -> Value {
        Value { function: self.tag, id }
    }

    pub(super) fn tuple(&self, fields: &[ir::Type]) -> ir::Type {
        self.module.program.module.types.tuple(fields)
    }

    /// Returns a value that stands for the one that could not be made.
    #[cold]
    pub(super) fn complain(&mut self, message: impl Display) -> Value {
        let name = self.symbol.and_then(|it| self.module.global(it)).map(|it| it.name.clone());
        self.module
            .complain(format_args!("in @{}: {message}", name.unwrap_or_default().escape_ascii()));
        self.wrap(ir::Value::NONE)
    }

    fn owns(&self, value: Value) -> bool {
        value.function == self.tag && value.id.index() < self.body.value_count()
    }

    #[inline]
    fn operand(&mut self, value: Value) -> Option<ir::Value> {
        self.complain(match () {
            () if value.function != self.tag => "a value or variable belongs to another function",
            () if !self.owns(value) => "it has no such parameter",
            () if self.body.ty(value.id) == ir::Type::VOID => "a `Void` result is used",
            () => return Some(value.id),
        });
        None
    }

    fn target(&mut self, block: Block) -> Option<ir::Block> {
        if block.function != self.tag || block.id.index() >= self.body.block_count() {
            self.complain("a block belongs to another function");
            return None;
        }
        Some(block.id)
    }

    fn has_end(&self, block: ir::Block) -> bool {
        self.body.insts(block).last().is_some_and(|&last| self.body.opcode(last).is_terminator())
    }
}
