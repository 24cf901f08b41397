//! Turns allocated operations into instructions.

mod assembly;
mod frame;
mod operation;

use wyrm_codegen::Error;
use wyrm_codegen::code::{Place, Step};
use wyrm_codegen::emit::{self, Emission, Encoder};
use wyrm_codegen::mir::{InstId, VReg};
use wyrm_codegen::registers;
use wyrm_ir::target::Features;
use wyrm_object::{Label, Target};

use self::frame::{Described, Geometry};
use crate::abi::FIRST_XMM;
use crate::encoding::{
    self, Condition, Inst, Mem, Mnemonic, Modifier, Operand, Reference, Reg, Syntax,
};
use crate::op::{Address, Anchor, Constant, Op, Operations, Test};

/// How many steps ahead to look for a reader of the flags.
const FLAGS_HORIZON: usize = 24;

pub fn run<'a>(emission: &mut Emission<'a>, operations: &'a Operations) -> Result<(), Error> {
    let geometry = Geometry::new(emission, operations);
    let syntax = Syntax::intel_if(emission.context.options.intel_syntax);
    emit::run(&mut Writer {
        syntax,
        emission,
        operations,
        geometry,
        described: Described::Absent,
        tested: None,
    })
}

struct Writer<'a, 'e> {
    emission: &'e mut Emission<'a>,
    operations: &'a Operations,
    geometry: Geometry,
    described: Described,
    syntax: Syntax,
    /// The register that the zero and sign flags describe.
    tested: Option<Reg>,
}

wyrm_codegen::extends!(Writer<'a, '_>, emission: Emission);

/// An allocated register, as instructions name it.
#[inline]
fn sized(reg: registers::Reg, size: u8) -> Reg {
    match reg.0.checked_sub(FIRST_XMM) {
        Some(number) if size == 32 => Reg::ymm(number),
        Some(number) => Reg::xmm(number),
        None => Reg::gpr(reg.0, size),
    }
}

impl<'a> Encoder<'a> for Writer<'a, '_> {
    fn prologue(&mut self) -> Result<(), Error> {
        self.write_prologue()
    }

    fn epilogue(&mut self) -> Result<(), Error> {
        self.write_epilogue()
    }

    fn describe_frame(&mut self, is_present: bool) {
        self.tested = None;
        self.restate_frame(is_present);
    }

    fn frame_contents(&self) -> (Option<u16>, i64) {
        self.geometry.contents_for_debugger(self.operations.realignment.is_some())
    }

    fn steps(&mut self, steps: &[Step], rest: &[Step]) -> Result<(), Error> {
        for (index, &step) in steps.iter().enumerate() {
            let (from, to, reg) = match step {
                Step::Inst(inst) => {
                    self.operation(inst)?;
                    continue;
                }
                Step::Make { constant, to } => {
                    let upcoming = steps[index + 1..].iter().chain(rest);
                    self.make(constant, to, upcoming)?;
                    continue;
                }
                Step::Move { from, to } => (Place::Reg(from), Place::Reg(to), to),
                Step::Spill { from, to } => (Place::Reg(from), Place::Slot(to), from),
                Step::Reload { from, to } => (Place::Slot(from), Place::Reg(to), to),
            };
            let (mnemonic, size) = self.whole_move(reg);
            let tested =
                self.tested.filter(|tested| to.reg().is_none_or(|to| to.0 != tested.number));
            self.put_vector(mnemonic, [self.operand(to, size), self.operand(from, size)])?;
            self.tested = tested;
        }
        Ok(())
    }

    fn branch(&mut self, inst: InstId, sense: bool, target: Label) -> Result<(), Error> {
        match self.op(inst) {
            &Op::Branch(test) => self.jump_if(if sense { test } else { test.negate() }, target),
            other => Err(Error::Internal(format!("{other:?} is not a branch"))),
        }
    }

    fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.put(Mnemonic::Jmp, &[target.into()])
    }

    fn landing_pad(&mut self) -> Result<(), Error> {
        self.put(Mnemonic::Endbr64, &[])
    }

    fn trap(&mut self) -> Result<(), Error> {
        self.put(Mnemonic::Ud2, &[])
    }
}

impl<'a> Writer<'a, '_> {
    #[inline]
    fn op(&self, inst: InstId) -> &'a Op {
        &self.operations.ops[self.function.mir.insts[inst].op]
    }

    /// The instruction and size that copy a whole register. Spill slots are aligned to 16 bytes.
    #[inline]
    fn whole_move(&self, reg: registers::Reg) -> (Mnemonic, u8) {
        match reg.0 {
            ..FIRST_XMM => (Mnemonic::Mov, 8),
            _ if self.operations.has_wide_vectors => (Mnemonic::Vmovups, 32),
            _ => (Mnemonic::Movaps, 16),
        }
    }

    /// SSE code that runs after this would be slowed by upper halves that are in use.
    fn clear_upper_halves(&mut self, are_needed: bool) -> Result<(), Error> {
        if self.operations.has_wide_vectors && !are_needed {
            self.put(Mnemonic::Vzeroupper, &[])?;
        }
        Ok(())
    }

    /// Writes an SSE instruction in its AVX form if the function has AVX, since mixing is slow.
    #[inline]
    fn put_vector(&mut self, mnemonic: Mnemonic, [to, from]: [Operand; 2]) -> Result<(), Error> {
        match mnemonic.with_avx().filter(|_| self.context.features.contains(Features::AVX)) {
            Some(avx) if encoding::roles(avx, 2).is_empty() => self.put(avx, &[to, to, from]),
            avx => self.put(avx.unwrap_or(mnemonic), &[to, from]),
        }
    }

    #[inline]
    fn put(&mut self, mnemonic: Mnemonic, operands: &[Operand]) -> Result<(), Error> {
        self.put_inst(&Inst::new(mnemonic, operands))
    }

    #[inline]
    fn put_inst(&mut self, inst: &Inst) -> Result<(), Error> {
        use Mnemonic::*;
        self.tested = match (inst.mnemonic, inst.operands()) {
            (Add | Sub | And | Or | Xor | Inc | Dec | Neg, &[Operand::Reg(result), ..]) => {
                Some(result)
            }
            (Mov, [Operand::Mem(_), _]) => self.tested,
            _ => None,
        };
        encoding::encode(inst, self.syntax, &mut self.emission.chunk)
            .map_err(|error| Error::Internal(format!("{error}: {:?}", inst.operands())))
    }

    #[inline]
    fn operand(&self, place: Place, size: u8) -> Operand {
        match place {
            Place::Reg(reg) => sized(reg, size).into(),
            Place::Slot(slot) => {
                self.geometry.local(self.function.frame.slots[slot]).sized(size).into()
            }
        }
    }

    /// `places` are those of the instruction's operands.
    #[inline]
    fn memory(&self, address: &Address<u8>, places: &[Place]) -> Mem {
        let reg = |index: Option<u8>| Some(sized(places[usize::from(index?)].reg()?, 8));
        let frame = &self.function.frame;
        let mut memory = match address.anchor {
            Anchor::None => Mem { base: reg(address.base), ..Mem::absolute(0) },
            Anchor::Object(object) => self.geometry.local(frame.objects[object]),
            Anchor::Outgoing => Mem::base(Reg::RSP, 0),
            Anchor::AboveOutgoing => Mem::base(Reg::RSP, frame.outgoing as i32),
            Anchor::Incoming => self.geometry.incoming(),
            Anchor::Symbol(symbol, modifier) => Mem::rip(symbol, modifier),
            Anchor::Absolute(symbol, modifier) => Mem {
                base: reg(address.base),
                reference: Some(Reference::new(symbol, modifier)),
                ..Mem::absolute(0)
            },
            Anchor::Near(Target::LabelIn(function, label))
                if function.0 == self.context.global.0 =>
            {
                Mem::rip(label, Modifier::None)
            }
            Anchor::Near(target) => Mem::rip(target, Modifier::None),
            Anchor::Table(block) => Mem::rip(self.table(block), Modifier::None),
        };
        memory.displacement = memory.displacement.wrapping_add(address.displacement);
        Mem { index: reg(address.index), scale: address.scale, segment: address.segment, ..memory }
    }

    fn jump_if(&mut self, test: Test, target: Label) -> Result<(), Error> {
        match test {
            Test::Flag(condition) => self.put(Mnemonic::jcc(condition), &[target.into()]),
            Test::FloatUnequal => {
                self.jump_if(Test::Flag(Condition::Ne), target)?;
                self.jump_if(Test::Flag(Condition::P), target)
            }
            Test::FloatEqual => {
                let unequal = self.chunk.new_label();
                self.jump_if(Test::Flag(Condition::Ne), unequal)?;
                self.jump_if(Test::Flag(Condition::Np), target)?;
                self.chunk.bind(unequal);
                Ok(())
            }
        }
    }

    /// Follows the recipe of a constant.
    fn make<'s>(
        &mut self,
        vreg: VReg,
        to: registers::Reg,
        upcoming: impl Iterator<Item = &'s Step>,
    ) -> Result<(), Error> {
        let recipe =
            self.function.mir.vregs[vreg].recipe.map(|recipe| self.operations.ops[recipe.op]);
        let Some(Op::Constant(constant)) = recipe else {
            return Err(Error::Internal(format!("{vreg:?} has no recipe")));
        };
        let (whole, half) = (sized(to, 8).into(), sized(to, 4).into());
        match constant {
            Constant::Int(0) if !self.are_flags_needed(upcoming) => {
                self.put(Mnemonic::Xor, &[half, half])
            }
            Constant::Int(number @ 0..=0xffff_ffff) => {
                self.put(Mnemonic::Mov, &[half, Operand::Imm(number)])
            }
            Constant::Int(number) => self.put(Mnemonic::Mov, &[whole, Operand::Imm(number)]),
            Constant::Address(anchor, offset) => self.put(
                Mnemonic::Lea,
                &[whole, self.memory(&Address::at(anchor, offset), &[]).into()],
            ),
            Constant::FromTable(symbol, offset) => {
                self.put(Mnemonic::Mov, &[whole, Mem::rip(symbol, Modifier::GotPcRel).into()])?;
                match offset {
                    0 => Ok(()),
                    _ => self.put(Mnemonic::Lea, &[whole, Mem::base(sized(to, 8), offset).into()]),
                }
            }
            Constant::VectorZero => self.put_vector(Mnemonic::Xorps, [whole, whole]),
            Constant::VectorOnes => self.put_vector(Mnemonic::Pcmpeqd, [whole, whole]),
            Constant::Pooled(symbol, size) => {
                let mnemonic = match size {
                    4 => Mnemonic::Movss,
                    8 => Mnemonic::Movsd,
                    _ => Mnemonic::Movaps,
                };
                self.put_vector(
                    mnemonic,
                    [whole, Mem::rip(symbol, Modifier::None).sized(size).into()],
                )
            }
            Constant::PooledHalves(halves) => {
                let wide = sized(to, 32).into();
                let [low, high] =
                    halves.map(|half| Mem::rip(half, Modifier::None).sized(16).into());
                self.put(Mnemonic::Vbroadcastf128, &[wide, low])?;
                if low != high {
                    self.put(Mnemonic::Vinsertf128, &[wide, wide, high, Operand::Imm(1)])?;
                }
                Ok(())
            }
        }
    }

    /// Whether something in `upcoming`, the rest of a block, reads the flags as they are now.
    fn are_flags_needed<'s>(&self, upcoming: impl Iterator<Item = &'s Step>) -> bool {
        for (distance, step) in upcoming.enumerate() {
            let &Step::Inst(inst) = step else { continue };
            match self.op(inst) {
                _ if distance > FLAGS_HORIZON => return true,
                Op::Branch(_) | Op::MoveVectorIf(_) => return true,
                Op::Plain(plain) if encoding::reads_flags(plain.mnemonic) => return true,
                Op::Plain(plain) if !encoding::writes_flags(plain.mnemonic) => {}
                _ => return false,
            }
        }
        self.function.code.blocks[self.block].keeps_flags
    }
}
