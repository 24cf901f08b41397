//! Turns allocated operations into instructions, as bytes or as text.

mod branch;
mod constant;
mod frame;
mod memory;

use wyrm_codegen::Error;
use wyrm_codegen::calls::Linkage;
use wyrm_codegen::code::Step;
use wyrm_codegen::emit::{self, Emission, Encoder};
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::Reg;
use wyrm_object::{A64Field, FixupKind, Label, Target};

use self::frame::Geometry;
use self::memory::Access;
use crate::abi::{SCRATCH, ZR, is_vector, number};
use crate::encoding::{Extend, Form, Inst, indexing};
use crate::op::{Op, Operations, Transfer};

pub fn run<'a>(emission: &mut Emission<'a>, operations: &'a Operations) -> Result<(), Error> {
    emission.chunk.align_code(4, u32::MAX);
    let geometry = Geometry::new(emission, operations);
    emit::run(&mut Writer {
        emission,
        operations,
        geometry,
        is_frame_described: false,
        is_ahead: false,
    })
}

struct Writer<'a, 'e> {
    emission: &'e mut Emission<'a>,
    operations: &'a Operations,
    geometry: Geometry,
    /// Whether the unwinding rules at this position say that there is a frame.
    is_frame_described: bool,
    /// The next step has been written already, as the second half of a pair.
    is_ahead: bool,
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
        self.restate_frame(is_present);
    }

    fn frame_contents(&self) -> (Option<u16>, i64) {
        self.geometry.contents_for_debugger(self.operations.realignment.is_some())
    }

    fn steps(&mut self, steps: &[Step], rest: &[Step]) -> Result<(), Error> {
        let function = self.function;
        for (index, &step) in steps.iter().enumerate() {
            if std::mem::take(&mut self.is_ahead) {
                continue;
            } else if let Some((access, may_pair)) = self.access_of(step) {
                let next = steps.get(index + 1).or(rest.first()).and_then(|&it| self.access_of(it));
                self.is_ahead =
                    may_pair && matches!(next, Some((next, true)) if self.try_pair(access, next));
                if !self.is_ahead {
                    self.access(access);
                }
                continue;
            }
            match step {
                Step::Inst(inst) => self.operation(inst),
                Step::Move { from, to } if is_vector(to) => {
                    self.put(Form::OrrV, 0, [to, from, from].map(number))
                }
                Step::Move { from, to } => self.put(Form::Mov, 3, [to, from].map(number)),
                Step::Spill { .. } | Step::Reload { .. } => {}
                Step::Make { constant, to } => {
                    match function.mir.vregs[constant].recipe.map(|it| self.operations.ops[it.op]) {
                        Some(Op::Constant(constant)) => self.make(constant, to),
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
        let Op::Branch(test) = self.op(inst) else {
            return Err(Error::Internal(format!("{inst:?} is not a branch")));
        };
        let tested = self.registers(inst)(0);
        self.branch_anywhere(if sense { test } else { test.negated() }, tested, target);
        Ok(())
    }

    fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.put_reference(Inst::new(Form::B, 0, &[]), A64Field::Jump, target.into(), 0);
        Ok(())
    }

    fn landing_pad(&mut self) -> Result<(), Error> {
        Err(Error::unsupported("branch protection on AArch64"))
    }

    fn trap(&mut self) -> Result<(), Error> {
        self.put(Form::Brk, 0, [1]);
        Ok(())
    }
}

impl<'a> Writer<'a, '_> {
    fn op(&self, inst: InstId) -> Op {
        self.operations.ops[self.function.mir.insts[inst].op]
    }

    /// The register of each operand. No rule lets an operand stay in a spill slot.
    fn registers(&self, inst: InstId) -> impl Fn(usize) -> Reg + use<'a> {
        let register = self.operand_registers(inst);
        move |index| register(index).unwrap_or(ZR)
    }

    fn operation(&mut self, inst: InstId) {
        let reg = self.registers(inst);
        match self.op(inst) {
            Op::Plain { form, size, mut args, operands } => {
                for (arg, operand) in args.iter_mut().zip(operands) {
                    *arg += operand.map_or(0, |index| number(reg(index.into())));
                }
                self.write(Inst { form, size, args });
            }
            Op::Access { kind, size, index, .. } => {
                let (data, base) = self.data_and_base(inst, kind);
                let offset = reg(1 + usize::from(kind != Transfer::StoreZero));
                let index = number(offset) + i32::from(index.expect("`steps` writes the others"));
                self.access_indexed(Access { kind, size, data, base, offset: 0 }, index);
            }
            Op::Constant(constant) => self.make(constant, reg(0)),
            Op::JumpThroughTable => {
                let [target, index, table] = [SCRATCH, reg(0), reg(1)].map(number);
                self.put(
                    Form::LdrsIndexed,
                    2,
                    [target, table, index + i32::from(indexing(Extend::NONE, true))],
                );
                self.put(Form::Add, 3, [target, table, target]);
                self.put(Form::Br, 3, [target]);
            }
            Op::Linkage(Linkage::Call { symbol: Some(symbol), is_tail }) => {
                let (form, field) =
                    if is_tail { (Form::B, A64Field::Jump) } else { (Form::Bl, A64Field::Call) };
                self.put_reference(Inst::new(form, 0, &[]), field, symbol.into(), 0);
            }
            Op::Linkage(Linkage::Call { symbol: None, is_tail }) => {
                self.put(if is_tail { Form::Br } else { Form::Blr }, 3, [number(reg(0))])
            }
            Op::Linkage(Linkage::Return) => self.put(Form::Ret, 0, []),
            Op::Linkage(Linkage::Silent) | Op::Branch(_) => {}
            Op::Update { form, exclusive } => self.update(form, exclusive, [0, 1, 2].map(reg)),
            Op::CompareAndSwap(exclusive) => {
                self.compare_and_swap(exclusive, [0, 1, 2, 3].map(reg))
            }
            Op::ThreadLocal(symbol, model) => self.thread_local(symbol, model, reg(0)),
        }
    }

    fn put<const N: usize>(&mut self, form: Form, size: u8, args: [i32; N]) {
        self.write(Inst::new(form, size, &args));
    }

    fn write(&mut self, inst: Inst) {
        if self.chunk.is_text() {
            writeln!(self.chunk, "\t{inst}");
        } else {
            self.chunk.bytes(&inst.encode().to_le_bytes());
        }
    }

    /// Writes an instruction that has a field for a symbol or a label.
    fn put_reference(&mut self, inst: Inst, field: A64Field, target: Target, addend: i32) {
        let kind = FixupKind::A64(field);
        if self.chunk.is_text() {
            let text = inst.to_string();
            let (before, after) = text.split_once('@').expect("the form has a reference");
            write!(self.chunk, "\t{before}");
            self.chunk.write_reference(kind, target, addend.into());
            writeln!(self.chunk, "{after}");
        } else {
            self.chunk.stream().fixup_ahead(0, kind, target, addend.into());
            self.write(inst);
        }
    }
}
