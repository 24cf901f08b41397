//! Cranelift at `opt_level=speed`, for this processor, without its verifier.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, BlockArg, Function, InstBuilder, MemFlagsData, Value};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use crate::sample::{Edge, Inst, Operand, Operator, Sample};
use crate::{Compiler, Entry, Stopwatch};

/// The context keeps its buffers from one function to the next.
pub struct Cranelift(JITModule, Context);

impl Cranelift {
    pub fn new() -> Self {
        let flags = [("opt_level", "speed"), ("enable_verifier", "false")];
        let module =
            JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).unwrap());
        let context = module.make_context();
        Self(module, context)
    }
}

impl Compiler for Cranelift {
    fn compile(&mut self, sample: &Sample, stopwatch: &mut Stopwatch) -> Entry {
        let Self(module, context) = self;
        module.clear_context(context);
        translate(sample, &mut context.func);
        let address = stopwatch.time(|| {
            let id = module.declare_anonymous_function(&context.func.signature).unwrap();
            module.define_function(id, context).unwrap();
            module.finalize_definitions().unwrap();
            module.get_finalized_function(id)
        });
        // SAFETY: the function has this signature, and is never freed.
        unsafe { std::mem::transmute::<*const u8, Entry>(address) }
    }
}

fn translate(sample: &Sample, function: &mut Function) {
    function.signature.params = vec![AbiParam::new(I64); 2];
    function.signature.returns = vec![AbiParam::new(I64)];
    let blocks: Vec<_> = sample.blocks.iter().map(|_| function.dfg.make_block()).collect();
    let mut values = vec![Value::from_u32(0); sample.value_count];
    let (mut at, flags) = (FuncCursor::new(function), MemFlagsData::trusted());
    for (index, block) in sample.blocks.iter().enumerate() {
        at.insert_block(blocks[index]);
        for &parameter in if index == 0 { &[0, 1][..] } else { &block.parameters } {
            values[parameter] = at.func.dfg.append_block_param(blocks[index], I64);
        }
        for (value, inst) in &block.insts {
            let of = |at: &mut FuncCursor, operand: &Operand| match *operand {
                Operand::Value(number) => values[number],
                Operand::Constant(constant) => at.ins().iconst(I64, constant),
            };
            let arguments = |at: &mut FuncCursor, edge: &Edge| -> Vec<BlockArg> {
                edge.1.iter().map(|it| of(at, it).into()).collect()
            };
            values[*value] = match inst {
                Inst::Binary(operator, a, b) => {
                    let [a, b] = [a, b].map(|it| of(&mut at, it));
                    match operator {
                        Operator::Add => at.ins().iadd(a, b),
                        Operator::Sub => at.ins().isub(a, b),
                        Operator::Mul => at.ins().imul(a, b),
                        Operator::And => at.ins().band(a, b),
                        Operator::Or => at.ins().bor(a, b),
                        Operator::Xor => at.ins().bxor(a, b),
                        Operator::Shl => at.ins().ishl(a, b),
                        Operator::LShr => at.ins().ushr(a, b),
                    }
                }
                Inst::Element(index) => {
                    let [index, shift] = [index, &Operand::Constant(3)].map(|it| of(&mut at, it));
                    let offset = at.ins().ishl(index, shift);
                    at.ins().iadd(values[0], offset)
                }
                Inst::Load(address) => {
                    let address = of(&mut at, address);
                    at.ins().load(I64, flags, address, 0)
                }
                Inst::Below(a, b) => {
                    let [a, b] = [a, b].map(|it| of(&mut at, it));
                    at.ins().icmp(IntCC::UnsignedLessThan, a, b)
                }
                Inst::Store(address, stored) => {
                    let [address, stored] = [address, stored].map(|it| of(&mut at, it));
                    at.ins().store(flags, stored, address, 0);
                    continue;
                }
                Inst::Jump(edge) => {
                    let arguments = arguments(&mut at, edge);
                    at.ins().jump(blocks[edge.0], &arguments);
                    continue;
                }
                Inst::Branch(test, edges @ [yes, no]) => {
                    let test = of(&mut at, test);
                    let [for_yes, for_no] = edges.each_ref().map(|it| arguments(&mut at, it));
                    at.ins().brif(test, blocks[yes.0], &for_yes, blocks[no.0], &for_no);
                    continue;
                }
                Inst::Return(result) => {
                    let result = of(&mut at, result);
                    at.ins().return_(&[result]);
                    continue;
                }
            };
        }
    }
}
