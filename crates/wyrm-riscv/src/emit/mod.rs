//! Turns allocated operations into instructions, as bytes or as text.

mod assembly;
mod constant;
mod frame;
mod memory;
mod output;

use wyrm_codegen::Error;
use wyrm_codegen::calls::Linkage;
use wyrm_codegen::code::Step;
use wyrm_codegen::emit::{self, Emission, Encoder};
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::{Class, Reg};
use wyrm_ir::target::{Features, riscv};
use wyrm_object::Label;

use self::frame::Geometry;
use crate::abi::SCRATCH;
use crate::encoding::{Form, Inst, RA, Rounding, T1, ZERO};
use crate::op::{HALF, Op, Operations, Template};

/// A function of more steps than this may span more than the megabyte that `jal` reaches.
const MAX_NEAR_STEPS: usize = 1 << 16;

pub fn run<'a>(emission: &mut Emission<'a>, operations: &'a Operations) -> Result<(), Error> {
    let (features, geometry) = (emission.context.features, Geometry::new(emission, operations));
    emission.chunk.align_code(if features.contains(Features::RV_C) { 2 } else { 4 }, u32::MAX);
    let has_own_options =
        emission.chunk.is_text() && features != emission.context.module.target.features;
    if has_own_options {
        let relaxation = if features.contains(Features::RELAX) { "relax" } else { "norelax" };
        let isa = riscv::isa_string(features);
        writeln!(
            emission.chunk,
            "\t.option\tpush\n\t.option\tarch, {isa}\n\t.option\t{relaxation}"
        );
    }
    let is_vast = emission.function.code.steps.len() > MAX_NEAR_STEPS;
    let mut writer = Writer {
        emission,
        operations,
        geometry,
        features,
        is_vast,
        is_frame_described: false,
        lane_size: None,
    };
    emit::run(&mut writer)?;
    if has_own_options {
        writeln!(emission.chunk, "\t.option\tpop");
    }
    Ok(())
}

struct Writer<'a, 'e> {
    emission: &'e mut Emission<'a>,
    operations: &'a Operations,
    geometry: Geometry,
    features: Features,
    /// Every jump takes the long form, which the linker shortens where it can.
    is_vast: bool,
    /// Whether the unwinding rules at this position say that there is a frame.
    is_frame_described: bool,
    /// What the vector unit is set up for, if that is known.
    lane_size: Option<u8>,
}

wyrm_codegen::extends!(Writer<'a, '_>, emission: Emission);

impl<'a> Encoder<'a> for Writer<'a, '_> {
    fn prologue(&mut self) -> Result<(), Error> {
        self.write_prologue();
        Ok(())
    }

    fn epilogue(&mut self) -> Result<(), Error> {
        self.write_epilogue();
        Ok(())
    }

    fn describe_frame(&mut self, is_present: bool) {
        self.lane_size = None;
        self.restate_frame(is_present);
    }

    fn frame_contents(&self) -> (Option<u16>, i64) {
        self.geometry.contents_for_debugger(self.operations.realignment.is_some())
    }

    fn steps(&mut self, steps: &[Step], _: &[Step]) -> Result<(), Error> {
        for &step in steps {
            match step {
                Step::Inst(inst) => self.operation(inst)?,
                Step::Move { from, to } => self.copy(to, from),
                Step::Spill { from, to } => self.access_slot(from, to, true),
                Step::Reload { from, to } => self.access_slot(to, from, false),
                Step::Make { constant, to } => {
                    match self.function.mir.vregs[constant]
                        .recipe
                        .map(|it| self.operations.ops[it.op])
                    {
                        Some(Op::Constant(constant)) => self.make(constant, self.number(to)),
                        other => {
                            return Err(Error::Internal(format!("{other:?} is not a constant")));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn branch(&mut self, inst: InstId, sense: bool, target: Label) -> Result<(), Error> {
        let Op::Branch(template) = self.op(inst) else {
            return Err(Error::Internal(format!("{inst:?} is not a branch")));
        };
        let mut branch = self.fill(template, inst);
        if sense == self.is_vast {
            branch.form = branch.form.negated();
        }
        if self.is_vast {
            self.skipping(branch, |this| this.go_to(target));
        } else {
            self.put_branch(branch, target);
        }
        Ok(())
    }

    fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.go_to(target);
        Ok(())
    }

    fn landing_pad(&mut self) -> Result<(), Error> {
        Err(Error::unsupported("branch protection on RISC-V"))
    }

    fn trap(&mut self) -> Result<(), Error> {
        self.put(Form::Unimp, []);
        Ok(())
    }
}

impl<'a> Writer<'a, '_> {
    #[inline]
    fn op(&self, inst: InstId) -> Op {
        self.operations.ops[self.function.mir.insts[inst].op]
    }

    #[inline]
    fn number(&self, reg: Reg) -> i32 {
        self.operations.numbering.number(reg)
    }

    /// The number of each operand's register. No rule lets an operand stay in a spill slot.
    #[inline]
    fn numbers(&self, inst: InstId) -> impl Fn(usize) -> i32 + use<'a> {
        let (register, numbering) = (self.operand_registers(inst), self.operations.numbering);
        move |index| register(index).map_or(ZERO, |reg| numbering.number(reg))
    }

    #[inline]
    fn fill(&self, template: Template, inst: InstId) -> Inst {
        let number = self.numbers(inst);
        let args = template.slots.map(|slot| match slot {
            Template::NUMBER => template.number,
            Template::OPERAND.. => number((slot - Template::OPERAND).into()),
            _ => slot.into(),
        });
        Inst { form: template.form, args }
    }

    fn operation(&mut self, inst: InstId) -> Result<(), Error> {
        let number = self.numbers(inst);
        match self.op(inst) {
            Op::Plain(template) => self.write(self.fill(template, inst)),
            Op::Lanes(template, size) => {
                self.use_lanes(Some(size));
                self.write(self.fill(template, inst));
            }
            Op::Access { form, has_data, base, offset } => {
                let (data, register) =
                    if has_data { (number(0), number(1)) } else { (ZERO, number(0)) };
                self.access_at(form, data, base, register, offset);
            }
            Op::Constant(constant) => self.make(constant, number(0)),
            Op::Unless { branch, then } => {
                if then.form == Form::Vmv1rV {
                    self.use_lanes(None);
                }
                self.skipping(self.fill(branch, inst), |this| this.write(this.fill(then, inst)));
            }
            Op::Linkage(linkage) => self.link(linkage, number(0)),
            Op::Round { is_double, mode } => self.round(is_double, mode, [0, 2, 3].map(number)),
            Op::CompareAndSwap { size, orderings } => {
                self.compare_and_swap(size, orderings, [0, 1, 2, 3, 4].map(number));
            }
            Op::ThreadLocal(symbol, model) => self.thread_local(symbol, model, number(0)),
            Op::Probe => self.probe_down_to(number(0)),
            Op::Assembly(index) => {
                return self.assembly(&self.operations.assemblies[index as usize], inst);
            }
            Op::Branch(_) => {}
        }
        Ok(())
    }

    fn link(&mut self, linkage: Linkage, target: i32) {
        match linkage {
            Linkage::Call { symbol: Some(symbol), is_tail } => {
                self.put_call(if is_tail { [ZERO, T1] } else { [RA, RA] }, symbol.into());
            }
            Linkage::Call { symbol: None, is_tail } => {
                self.put(Form::Jalr, [if is_tail { ZERO } else { RA }, 0, target])
            }
            Linkage::Return => self.put(Form::Jalr, [ZERO, 0, RA]),
            Linkage::Silent => return,
        }
        self.lane_size = None;
    }

    fn go_to(&mut self, target: Label) {
        if self.is_vast {
            self.put_call([ZERO, SCRATCH], target.into());
        } else {
            self.put_branch(Inst::new(Form::Jal, [ZERO]), target);
        }
    }

    /// Writes a branch over what `body` writes.
    fn skipping(&mut self, branch: Inst, body: impl FnOnce(&mut Self)) {
        let after = self.chunk.new_label();
        self.put_branch(branch, after);
        body(self);
        self.chunk.bind(after);
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let (class, [to, from]) =
            (self.operations.numbering.class(to), [to, from].map(|it| self.number(it)));
        match class {
            Class::Int => self.put(Form::Addi, [to, from]),
            Class::Vector if self.features.contains(Features::RV_D) => {
                self.put(Form::FsgnjD, [to, from, from])
            }
            Class::Vector => self.put(Form::FsgnjS, [to, from, from]),
            Class::Lanes => {
                self.use_lanes(None);
                self.put(Form::Vmv1rV, [to, from]);
            }
        }
    }

    /// Sets the vector unit up for 128 bits in lanes of this size, or of any, and returns the size.
    fn use_lanes(&mut self, size: Option<u8>) -> u8 {
        /// Lanes that are past the end or masked off may be overwritten.
        const AGNOSTIC: i32 = 0xc0;
        /// The group multiplier `mf2`.
        const HALF_REGISTER: i32 = 7;
        let size = size.or(self.lane_size.filter(|it| it & HALF == 0)).unwrap_or(2);
        if self.lane_size.replace(size) != Some(size) {
            let (bytes, group) = if size & HALF == 0 { (16, 0) } else { (8, HALF_REGISTER) };
            let lane = i32::from(size & !HALF);
            self.put(Form::Vsetivli, [ZERO, bytes >> lane, AGNOSTIC | lane << 3 | group]);
        }
        size
    }

    /// Goes to an integer and back, and keeps the sign for a result of zero.
    fn round(&mut self, is_double: bool, mode: Rounding, [x, whole, has_fraction]: [i32; 3]) {
        let [there, back, copy_sign] = match is_double {
            true => [Form::FcvtLD, Form::FcvtDL, Form::FsgnjD],
            false => [Form::FcvtWS, Form::FcvtSW, Form::FsgnjS],
        };
        self.skipping(Inst::new(Form::Beq, [has_fraction, ZERO]), |this| {
            this.put(there, [SCRATCH, x, mode.arg()]);
            this.put(back, [whole, SCRATCH]);
            this.put(copy_sign, [x, whole, x]);
        });
    }
}
