//! Each instruction other than a call.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::{Align, Flags, Inst, MemoryAccess, Opcode, Ordering, RmwOp, TailKind, Type, Value};

use super::function::BodyParser;
use super::lexer::Kind;
use super::parser::unexpected;
use crate::build::Operation;
use crate::error::{Fault, Result};

impl BodyParser<'_, '_> {
    /// Returns the value that stands for the instruction, if there is one.
    pub fn instruction(&mut self) -> Result<Option<Value>> {
        let word = self.parser.expect_kind(Kind::Word, "an instruction")?;
        let tail = |parser: &mut Self, kind| {
            parser.parser.expect_word("call")?;
            parser.call(Opcode::Call, kind)
        };
        let value = match word.text {
            b"call" => return self.call(Opcode::Call, TailKind::None),
            b"tail" => return tail(self, TailKind::Tail),
            b"musttail" => return tail(self, TailKind::MustTail),
            b"notail" => return tail(self, TailKind::NoTail),
            b"invoke" => return self.call(Opcode::Invoke, TailKind::None),
            b"callbr" => return self.call(Opcode::CallBr, TailKind::None),
            b"load" => self.load_or_store(Opcode::Load),
            b"store" => self.load_or_store(Opcode::Store),
            b"alloca" => self.alloca(),
            b"br" => self.branch(),
            b"phi" => self.phi(),
            b"ret" => self.ret(),
            b"switch" => self.switch(),
            b"unreachable" => Ok(self.body.terminate(Opcode::Unreachable, &[], &[])),
            b"resume" => self.typed_value().map(|v| self.body.terminate(Opcode::Resume, &[v], &[])),
            b"indirectbr" => self.indirect_branch(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"landingpad" => self.landing_pad(),
            b"atomicrmw" => self.atomic_rmw(),
            b"cmpxchg" => self.cmpxchg(),
            b"fence" => self.fence(),
            b"va_arg" => self.va_arg(),
            b"catchswitch" | b"catchpad" | b"cleanuppad" | b"catchret" | b"cleanupret" => {
                Err(Fault::unsupported(format_args!("`{}`", word.spelling())))
            }
            other => match self.parser.operation(other)? {
                Some((operation, flags)) => self.operation(operation, flags),
                None => Err(unexpected(word, "an instruction")),
            },
        };
        value.map(Some)
    }

    fn operation(&mut self, mut operation: Operation, flags: Flags) -> Result<Value> {
        if let Operation::Gep(source) = &mut operation {
            *source = self.parser.ty()?;
            self.parser.expect(b',')?;
        }
        let mut ty = self.parser.ty()?;
        let mut operands: SmallVec<[Value; 4]> = smallvec![self.value(ty)?];
        let shares_type = match operation {
            Operation::Plain(opcode) => opcode.is_binary(),
            Operation::ICmp(_) | Operation::FCmp(_) => true,
            Operation::Gep(_) => false,
        };
        if matches!(operation, Operation::Plain(opcode) if opcode.is_cast()) {
            self.parser.expect_word("to")?;
            ty = self.parser.ty()?;
        } else if shares_type {
            self.parser.expect(b',')?;
            operands.push(self.value(ty)?);
        } else {
            while self.more_operands() {
                operands.push(self.typed_value()?);
            }
        }
        self.body.operate(operation, flags, ty, &operands)
    }

    fn flag(&mut self, word: &str, flag: Flags) -> Flags {
        if self.parser.eat_word(word) { flag } else { Flags::empty() }
    }

    /// `[syncscope("name")] ordering`.
    fn scope_and_ordering(&mut self, flags: &mut Flags) -> Result<Ordering> {
        if self.parser.eat_word("syncscope") {
            let scope = self.parser.parenthesized(|parser| parser.string())?;
            *flags |= crate::vocabulary::scope_named(&scope).flag();
        }
        self.ordering()
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.parser.one_of(&Ordering::ALL, Ordering::name, "an ordering")
    }

    /// `, align N`, if it is there.
    #[inline]
    fn alignment(&mut self) -> Result<Option<Align>> {
        if !self.more_operands() {
            return Ok(None);
        }
        self.parser.alignment()?.map(Some).ok_or_else(|| self.parser.expected("`align`"))
    }

    fn load_or_store(&mut self, opcode: Opcode) -> Result<Value> {
        let is_atomic = self.parser.eat_word("atomic");
        let mut flags = self.flag("volatile", Flags::VOLATILE);
        let ty = self.parser.ty()?;
        let stored = if opcode == Opcode::Store { Some(self.value(ty)?) } else { None };
        let address = self.next_typed_value()?;
        let mut access = MemoryAccess::default();
        if is_atomic {
            access.ordering = self.scope_and_ordering(&mut flags)?;
        }
        access.align = self.alignment()?.unwrap_or_else(|| self.body.module.types.align(ty));
        let inst = match stored {
            Some(stored) => Inst::store(address, stored, access),
            None => Inst::load(ty, address, access),
        };
        Ok(self.body.emit(inst.with_flags(flags)))
    }

    /// An atomic update is by default aligned to its size.
    fn update_alignment(&mut self, operand: Value) -> Result<Align> {
        let size = self.body.ty(operand).bits().div_ceil(8);
        Ok(self.alignment()?.unwrap_or(Align::at_least(size.into())))
    }

    fn atomic_rmw(&mut self) -> Result<Value> {
        let mut flags = self.flag("volatile", Flags::VOLATILE);
        let op = self.parser.one_of(&RmwOp::ALL, RmwOp::name, "a supported atomic operation")?;
        let operands = [self.typed_value()?, self.next_typed_value()?];
        let ordering = self.scope_and_ordering(&mut flags)?;
        let access = MemoryAccess { ordering, ..self.update_alignment(operands[1])?.into() };
        let inst = Inst::atomic_rmw(op, self.body.ty(operands[1]), operands, access);
        Ok(self.body.emit(inst.with_flags(flags)))
    }

    fn cmpxchg(&mut self) -> Result<Value> {
        let mut flags = self.flag("weak", Flags::WEAK) | self.flag("volatile", Flags::VOLATILE);
        let operands = [self.typed_value()?, self.next_typed_value()?, self.next_typed_value()?];
        let (ordering, failure) = (self.scope_and_ordering(&mut flags)?, self.ordering()?);
        let align = self.update_alignment(operands[1])?;
        let inst = self.body.cmpxchg(operands, MemoryAccess { align, ordering, failure })?;
        Ok(self.body.emit(inst.with_flags(flags)))
    }

    fn fence(&mut self) -> Result<Value> {
        let mut flags = Flags::empty();
        let ordering = self.scope_and_ordering(&mut flags)?;
        Ok(self.body.emit(Inst::fence(ordering).with_flags(flags)))
    }

    fn alloca(&mut self) -> Result<Value> {
        if let b"inalloca" | b"swifterror" = self.parser.word() {
            return Err(Fault::unsupported(format_args!("`{}`", self.parser.token.spelling())));
        }
        let object = self.parser.ty()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.more_operands() {
            match self.parser.word() {
                b"align" => align = self.parser.alignment()?,
                b"addrspace" => address_space = self.parser.address_space()?,
                _ => count = Some(self.typed_value()?),
            }
        }
        self.body.alloca(object, count, align, address_space)
    }

    fn va_arg(&mut self) -> Result<Value> {
        let list = self.typed_value()?;
        self.parser.expect(b',')?;
        Ok(self.body.emit(Inst::new(Opcode::VaArg, self.parser.ty()?, &[list])))
    }

    fn member_path(&mut self) -> Result<SmallVec<[u64; 2]>> {
        let mut path = SmallVec::new();
        while self.more_operands() {
            path.push(self.parser.number()?);
        }
        Ok(path)
    }

    fn extract_value(&mut self) -> Result<Value> {
        let (whole, path) = (self.typed_value()?, self.member_path()?);
        self.body.extract_value(whole, &path)
    }

    fn insert_value(&mut self) -> Result<Value> {
        let (whole, part) = (self.typed_value()?, self.next_typed_value()?);
        let path = self.member_path()?;
        self.body.insert_value(whole, part, &path)
    }

    fn phi(&mut self) -> Result<Value> {
        let (flags, ty) = (self.parser.flags(Opcode::Phi)?, self.parser.ty()?);
        let mut incoming = SmallVec::<[_; 8]>::new();
        while self.parser.eat(b'[') {
            let value = self.value(ty)?;
            self.parser.expect(b',')?;
            incoming.push((self.block()?, value));
            self.parser.expect(b']')?;
            if !self.more_operands() {
                break;
            }
        }
        let phi = self.body.phi(ty, &incoming)?;
        Ok(self.body.emit(phi.with_flags(flags)))
    }

    fn landing_pad(&mut self) -> Result<Value> {
        let (ty, flags) = (self.parser.ty()?, self.flag("cleanup", Flags::CLEANUP));
        let mut clauses = Vec::new();
        while self.parser.eat_word("catch") || self.parser.eat_word("filter") {
            clauses.push(self.typed_value()?);
        }
        let pad = self.body.function.make(Opcode::LandingPad, ty, &clauses);
        Ok(self.body.emit(pad.with_flags(flags)))
    }

    fn ret(&mut self) -> Result<Value> {
        let result = match self.parser.ty()? {
            Type::VOID => None,
            ty => Some(self.value(ty)?),
        };
        Ok(self.body.terminate(Opcode::Ret, result.as_slice(), &[]))
    }

    fn next_label(&mut self) -> Result<wyrm_ir::Block> {
        self.parser.expect(b',')?;
        self.label()
    }

    fn branch(&mut self) -> Result<Value> {
        if self.parser.word() == b"label" {
            let target = self.label()?;
            return Ok(self.body.terminate(Opcode::Jump, &[], &[target]));
        }
        let condition = self.typed_value()?;
        let targets = [self.next_label()?, self.next_label()?];
        Ok(self.body.terminate(Opcode::Branch, &[condition], &targets))
    }

    fn switch(&mut self) -> Result<Value> {
        let (mut operands, mut targets) = (vec![self.typed_value()?], vec![self.next_label()?]);
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            operands.push(self.typed_value()?);
            targets.push(self.next_label()?);
        }
        Ok(self.body.terminate(Opcode::Switch, &operands, &targets))
    }

    fn indirect_branch(&mut self) -> Result<Value> {
        let address = self.typed_value()?;
        self.parser.expect(b',')?;
        let targets = self.list(*b"[]", Self::label)?;
        Ok(self.body.terminate(Opcode::IndirectBr, &[address], &targets))
    }
}
