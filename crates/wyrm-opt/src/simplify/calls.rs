//! Calls: one that only reads memory gives what an earlier one with the same arguments gave.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use wyrm_analysis::effects::{is_repeatable, result_flags};
use wyrm_ir::{Flags, FnFlags, ParamFlags, Type, Value};

use super::Simplifier;

impl Simplifier<'_> {
    pub(super) fn call(&mut self, call: Value) -> Option<Value> {
        // A call that has only now become direct takes on its callee's promises.
        if let Some(callee) = self.f.direct_callee(call).and_then(|g| self.module.signature_of(g)) {
            for (attribute, promise) in
                [(FnFlags::NOMERGE, Flags::NOMERGE), (FnFlags::CONVERGENT, Flags::CONVERGENT)]
            {
                if callee.attrs.flags.contains(attribute) {
                    self.f[call].flags |= promise;
                }
            }
        }
        self.library_call(call).or_else(|| self.repeated_call(call))
    }

    fn repeated_call(&mut self, call: Value) -> Option<Value> {
        let (module, f) = (self.module, &*self.f);
        if f.ty(call) == Type::VOID
            || self.memory.is_write(call)
            || !is_repeatable(module, f, call)
            || result_flags(module, f, call).contains(ParamFlags::NOALIAS)
        {
            return None;
        }
        let key = FxBuildHasher.hash_one(f.operands(call));
        let &mut (earlier, state) = self.calls.entry(key).or_insert((call, self.memory.state()));
        if earlier != call
            && f[earlier].can_merge(&f[call])
            && f.operands(earlier) == f.operands(call)
            && self.dominators.dominates(f.block_of(earlier), self.block)
            && self.memory.gives_the_same(f, call, state)
        {
            let inst = f[call];
            self.f[earlier].merge(&inst);
            rule!(self, "call-known", earlier);
        }
        self.calls.insert(key, (call, self.memory.state()));
        None
    }
}
