//! Copies and fills, as loads and stores: all written out if there are few, and else in a loop.

use wyrm_ir::target::space;
use wyrm_ir::*;

use crate::legalize::Legalizer;

const MAX_UNROLLED: u64 = 64;
/// How many pieces of a copy are loaded before any is stored.
const BATCH: usize = 4;

impl Legalizer<'_> {
    pub(super) fn write_out_bulk_access(&mut self, inst: Inst) -> Value {
        let [to, from, size] = inst.args();
        let align = if inst.opcode == Opcode::MemSet {
            inst.align()
        } else {
            inst.align().min(inst.source_align())
        };
        let (widest, known) = (align.bytes().min(4), self.as_u64(size));
        if let Some(size) = known.filter(|size| size / widest <= MAX_UNROLLED) {
            let whole = (0..size / widest).map(|index| (index * widest, widest));
            let pieces: Vec<_> =
                whole.chain((size - size % widest..size).map(|offset| (offset, 1))).collect();
            for batch in
                pieces.chunks(if inst.opcode == Opcode::MemMove { usize::MAX } else { BATCH })
            {
                let mut piece = |&(offset, bytes): &(u64, u64)| {
                    let source = if inst.opcode == Opcode::MemSet {
                        from
                    } else {
                        self.builder().offset(from, offset as i64)
                    };
                    self.read_piece(&inst, source, bytes, inst.source_align().at_offset(offset))
                };
                let values: Vec<Value> = batch.iter().map(&mut piece).collect();
                batch
                    .iter()
                    .zip(values)
                    .for_each(|(&(offset, _), value)| self.store_piece(&inst, value, offset));
            }
            return to;
        }
        let step = known.map_or(1, |size| Align::at_least(widest).at_offset(size).bytes());
        let (count, is_any) = (
            self.binary_int(Opcode::LShr, size, step.ilog2()),
            self.icmp_int(IntPredicate::Ne, size, 0),
        );
        self.branch(is_any, [&|this| this.loop_over_pieces(&inst, count, step), &|_| None]);
        to
    }

    fn read_piece(&mut self, inst: &Inst, source: Value, bytes: u64, align: Align) -> Value {
        let ty = Type::int(8 * bytes as u32);
        if inst.opcode != Opcode::MemSet {
            return self
                .emit(Inst::load(ty, source, align).with_flags(inst.flags & Flags::VOLATILE));
        }
        let byte = self.cast(Opcode::ZExt, source, ty);
        self.binary_int(Opcode::Mul, byte, 0x0101_0101)
    }

    fn loop_over_pieces(&mut self, inst: &Inst, count: Value, step: u64) -> Option<Value> {
        let ([to, from, _], align) = (inst.args(), Align::at_least(step));
        let goes_down = if inst.opcode == Opcode::MemMove {
            let common =
                if self.ty(to) == self.ty(from) { self.ty(to) } else { Type::ptr(space::GENERIC) };
            let [to, from] =
                [to, from].map(|pointer| self.cast(Opcode::AddrSpaceCast, pointer, common));
            self.icmp(IntPredicate::Ugt, to, from)
        } else {
            self.bool(false)
        };
        let start = self.zero(Type::I64);
        self.repeat([start], |this, [done]| {
            let next = this.binary_int(Opcode::Add, done, 1);
            let left = this.binary(Opcode::Sub, count, next);
            let index = this.select(goes_down, left, done);
            let [to, from] = [to, from].map(|it| match this.ty(it).is_ptr() {
                true => this.emit(Inst::ptr_add(this.ty(it), it, index, step as u32)),
                false => it,
            });
            let value = this.read_piece(inst, from, step, align);
            this.emit(Inst::store(to, value, align).with_flags(inst.flags & Flags::VOLATILE));
            ([next], this.icmp(IntPredicate::Ne, next, count))
        });
        None
    }
}
