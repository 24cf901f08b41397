//! The instructions of each [`Op`].

use wyrm_codegen::Error;
use wyrm_codegen::code::Place;
use wyrm_codegen::emit::Encoder;
use wyrm_codegen::mir::InstId;
use wyrm_object::SymbolId;

use super::{Writer, sized};
use crate::encoding::{Inst, Mem, Mnemonic, Modifier, Operand, Prefix, Reference, Reg};
use crate::op::{Arg, CallTarget, Callee, Op, Plain};

impl Writer<'_, '_> {
    #[inline]
    pub(super) fn operation(&mut self, inst: InstId) -> Result<(), Error> {
        let places = &self.function.code.places[self.function.mir.insts[inst].operands()];
        let reg = |index: usize| sized(places[index].reg().unwrap_or_default(), 8);
        match *self.op(inst) {
            Op::Plain(ref plain) => self.plain(plain, places),
            Op::Assembly(index) => {
                self.assembly(&self.operations.assemblies[index as usize], places)
            }
            Op::Receive => Ok(()),
            Op::Add { size } => self.add(places, size),
            Op::AddImmediate { size, value } => self.add_immediate(places, size, value),
            Op::TestZero { size } => match self.operand(places[0], size) {
                Operand::Reg(reg) if self.tested == Some(reg) => Ok(()),
                operand @ Operand::Reg(_) => self.put(Mnemonic::Test, &[operand, operand]),
                slot => self.put(Mnemonic::Cmp, &[slot, Operand::Imm(0)]),
            },
            Op::MoveVectorIf(test) => {
                let skip = self.chunk.new_label();
                self.jump_if(test.negate(), skip)?;
                let (mnemonic, size) = self.whole_move(places[0].reg().unwrap_or_default());
                self.put_vector(mnemonic, [0, 2].map(|index| self.operand(places[index], size)))?;
                self.chunk.bind(skip);
                Ok(())
            }
            Op::JumpThroughTable => {
                let (target, entry) = (reg(0).into(), Mem::base(reg(2), 0).indexed(reg(1), 4));
                self.put(Mnemonic::Movsx, &[target, entry.sized(4).into()])?;
                self.put(Mnemonic::Add, &[target, reg(2).into()])?;
                self.transfer(Mnemonic::Jmp, target, true)
            }
            Op::Call { callee, loose_bits, x87_results } => {
                self.call(callee, places, x87_results.into())?;
                loose_bits.iter().try_for_each(|reg| {
                    self.put(Mnemonic::And, &[sized(reg, 4).into(), Operand::Imm(1)])
                })
            }
            Op::Return { keeps_upper_halves } => {
                self.clear_upper_halves(keeps_upper_halves)?;
                self.put(Mnemonic::Ret, &[])
            }
            Op::ThreadLocalCall(symbol) => self.thread_local_call(symbol),
            Op::ProbeStack => self.probe_dynamically(reg(0), reg(1)),
            Op::CheckFailed(kind) => {
                let eax = Reg::gpr(0, 4);
                self.put(Mnemonic::Ud1, &[eax.into(), Mem::base(eax, kind).sized(4).into()])
            }
            op @ (Op::Constant(_) | Op::Branch(_)) => {
                Err(Error::Internal(format!("{op:?} is not an ordinary instruction")))
            }
        }
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, places: &[Place]) -> Result<(), Error> {
        let mut inst = Inst::new(plain.mnemonic, &[]);
        inst.prefix = plain.prefix;
        for arg in plain.args {
            inst.push(match arg {
                Arg::None => break,
                Arg::Operand { index, size } => self.operand(places[usize::from(index)], size),
                Arg::Physical(reg) => reg.into(),
                Arg::Memory { size } => self.memory(&plain.address, places).sized(size).into(),
                Arg::Immediate => Operand::Imm(plain.immediate),
            });
        }
        self.put_inst(&inst)
    }

    fn add(&mut self, places: &[Place], size: u8) -> Result<(), Error> {
        let [result, a, b] = [0, 1, 2].map(|index| self.operand(places[index], size));
        match (places[1], places[2]) {
            _ if result == a => self.put(Mnemonic::Add, &[result, b]),
            _ if result == b => self.put(Mnemonic::Add, &[result, a]),
            (Place::Reg(a), Place::Reg(b)) => self.put(
                Mnemonic::Lea,
                &[result, Mem::base(sized(a, 8), 0).indexed(sized(b, 8), 1).into()],
            ),
            _ => {
                self.put(Mnemonic::Mov, &[result, b])?;
                self.put(Mnemonic::Add, &[result, a])
            }
        }
    }

    fn add_immediate(&mut self, places: &[Place], size: u8, value: i32) -> Result<(), Error> {
        let result = self.operand(places[0], size);
        match (places[1], value) {
            (Place::Reg(a), _) if places[0] != places[1] => {
                self.put(Mnemonic::Lea, &[result, Mem::base(sized(a, 8), value).into()])
            }
            (_, 1) => self.put(Mnemonic::Inc, &[result]),
            (_, -1) => self.put(Mnemonic::Dec, &[result]),
            // Unlike 128, its negation fits in a byte.
            (_, 128) => self.put(Mnemonic::Sub, &[result, Operand::Imm(-128)]),
            _ => self.put(Mnemonic::Add, &[result, Operand::Imm(value.into())]),
        }
    }

    fn call(&mut self, callee: Callee, places: &[Place], x87_results: usize) -> Result<(), Error> {
        let target = match callee.target {
            CallTarget::Direct(symbol, modifier) => {
                Operand::Address(Reference::new(symbol, modifier), 0)
            }
            CallTarget::Operand => self.operand(places[0], 8),
            CallTarget::Memory(address) => self.memory(&address, places).sized(8).into(),
        };
        self.clear_upper_halves(callee.keeps_upper_halves)?;
        let is_indirect = !matches!(callee.target, CallTarget::Direct(..));
        self.transfer(callee.mnemonic, target, is_indirect && callee.is_untracked)?;
        // The second return is an indirect jump.
        if callee.returns_twice && self.tracks_branches() {
            self.landing_pad()?;
        }
        for &place in &places[places.len() - x87_results..] {
            self.put(Mnemonic::Fstp, &[self.operand(place, 10)])?;
        }
        Ok(())
    }

    /// A call or a jump. If it `is_untracked`, its target needs no landing pad.
    fn transfer(
        &mut self,
        mnemonic: Mnemonic,
        to: Operand,
        is_untracked: bool,
    ) -> Result<(), Error> {
        let mut inst = Inst::new(mnemonic, &[to]);
        inst.prefix = (is_untracked && self.tracks_branches()).then_some(Prefix::NoTrack);
        self.put_inst(&inst)
    }

    /// The prefixes pad the sequence to the 16 bytes that a linker replaces.
    fn thread_local_call(&mut self, symbol: SymbolId) -> Result<(), Error> {
        let argument = [Reg::RDI.into(), Mem::rip(symbol, Modifier::TlsGd).into()];
        self.put_inst(&Inst::new(Mnemonic::Lea, &argument).with_prefix(Prefix::Data16))?;
        self.chunk.bytes(&[0x66, 0x66, 0x48]);
        let resolver = self.symbols.named(b"__tls_get_addr");
        self.put(Mnemonic::Call, &[Operand::Address(Reference::new(resolver, Modifier::Plt), 0)])
    }
}
