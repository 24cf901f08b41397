//! Moves groups to memory: each use loads a new register, and each result is stored at once.

use rustc_hash::FxHashMap;

use super::groups::Group;
use crate::encoding::{Bank, Inst, Op, Operand, Reg};
use crate::frame;
use crate::mir::Mir;

const LANES: u32 = 32;

#[derive(Default)]
pub struct Spiller {
    /// The registers that must stay registers.
    pub pinned: Vec<Reg>,
    /// The vector registers whose lanes hold scalars.
    pub carriers: Vec<Reg>,
    lanes: u32,
    pub scalar_count: u32,
    pub vector_count: u32,
}

impl Spiller {
    /// The index of a carrier, and a lane of it that nothing uses.
    pub fn new_lane(&mut self, mir: &mut Mir) -> (usize, u32) {
        if self.lanes.is_multiple_of(LANES) {
            let carrier = mir.new_reg(Bank::Vector, 1);
            self.carriers.push(carrier);
            self.pinned.push(carrier);
        }
        self.lanes += 1;
        (self.carriers.len() - 1, (self.lanes - 1) % LANES)
    }

    pub fn spill<'a>(
        &mut self,
        mir: &mut Mir,
        bank: Bank,
        groups: impl Iterator<Item = &'a Group>,
    ) {
        // For each unit, the number of its lane or of its word in the frame.
        let mut homes = FxHashMap::default();
        for group in groups {
            let width = group.columns.len() as u32;
            let first = if bank == Bank::Scalar {
                self.scalar_count += width;
                (0..width).for_each(|_| _ = self.new_lane(mir));
                self.lanes - width
            } else {
                self.vector_count += width;
                mir.frame.reserve(4 * width, 4) / 4
            };
            homes.extend(
                group.members.iter().flat_map(|&(reg, column)| reg.units().zip(first + column..)),
            );
        }
        let home = |operand: Operand| homes.get(&operand.reg()?.first).copied();
        for index in 0..mir.blocks.len() {
            let mut rewritten = Vec::new();
            for mut inst in std::mem::take(&mut mir.blocks[index].insts) {
                let [to, from, ..] = inst.operands;
                if matches!(inst.op, Op::s_mov_b32 | Op::v_mov_b32)
                    && home(to).is_some()
                    && (home(to) == home(from) || from == Operand::Off)
                {
                    continue;
                }
                let (row, loc, mut stores) = (inst.op.row(), inst.loc, Vec::new());
                let original = inst.operands;
                for position in 0..row.slots.len() {
                    let Some((reg, home)) = original[position].reg().zip(home(original[position]))
                    else {
                        continue;
                    };
                    let is_store = position < row.results;
                    if let Some(earlier) =
                        (row.results..position).find(|&it| original[it] == original[position])
                    {
                        inst.operands[position] = inst.operands[earlier];
                        continue;
                    }
                    let temporary = mir.new_reg(bank, reg.width);
                    self.pinned.push(temporary);
                    inst.operands[position] = temporary.into();
                    let moves = self
                        .moves(mir, temporary, home, is_store)
                        .into_iter()
                        .map(|it| Inst { loc, ..it });
                    if is_store { &mut stores } else { &mut rewritten }.extend(moves);
                    inst.merges &= position != row.results;
                }
                rewritten.push(inst);
                rewritten.extend(stores);
            }
            mir.blocks[index].insts = rewritten;
        }
    }

    fn moves(&self, mir: &Mir, reg: Reg, home: u32, is_store: bool) -> Vec<Inst> {
        if reg.bank == Bank::Vector {
            return frame::access(mir.frame.base, 4 * home, reg, is_store);
        }
        let lane = |index| {
            let number = home + index;
            frame::lane_access(
                self.carriers[(number / LANES) as usize],
                number % LANES,
                reg.part(index),
                is_store,
            )
        };
        (0..reg.width.into()).map(lane).collect()
    }
}
