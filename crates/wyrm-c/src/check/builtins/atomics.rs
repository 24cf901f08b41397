//! The three families of atomic builtins: `__atomic_`, `__c11_atomic_` and `__sync_`.

use wyrm_ir::RmwOp;
use wyrm_preprocess::Span;

use crate::ast::{BinaryOp, Builtin, ExprId};
use crate::check::Checker;
use crate::check::conversions::Purpose;
use crate::eval;
use crate::types::{Qualifiers, Type};

const RELAXED: i64 = 0;
const RELEASE: i64 = 3;
const SEQUENTIAL: i64 = 5;

#[derive(Clone, Copy)]
pub struct Atomic {
    family: Family,
    operation: Operation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Gnu,
    /// The `__atomic_` forms without `_n`, whose values are behind pointers.
    Indirect,
    C11,
    /// Takes no orders, and ignores further arguments.
    Sync,
}

#[derive(Clone, Copy)]
enum Operation {
    Load,
    Store,
    Initialize,
    Exchange,
    Update { op: RmwOp, yields_old_value: bool },
    CompareExchange { is_weak: bool },
    CompareSwap { yields_old_value: bool },
    TestAndSet,
    Clear,
    Fence(Builtin),
    IsLockFree,
}

impl Atomic {
    pub fn named(name: &str) -> Option<Self> {
        use Operation::*;
        let prefixes =
            [("__atomic_", Family::Gnu), ("__c11_atomic_", Family::C11), ("__sync_", Family::Sync)];
        let (mut name, mut family) =
            prefixes.iter().find_map(|&(it, family)| Some((name.strip_prefix(it)?, family)))?;
        if family == Family::Sync {
            name = ["_1", "_2", "_4", "_8", "_16"]
                .iter()
                .find_map(|size| name.strip_suffix(size))
                .unwrap_or(name);
        } else if family == Family::Gnu
            && ["load", "store", "exchange", "compare_exchange"].contains(&name)
        {
            family = Family::Indirect;
        }
        let operation = match (family, name) {
            (Family::Sync, "bool_compare_and_swap") => CompareSwap { yields_old_value: false },
            (Family::Sync, "val_compare_and_swap") => CompareSwap { yields_old_value: true },
            (Family::Sync, "lock_test_and_set" | "swap") => Exchange,
            (Family::Sync, "lock_release") => Clear,
            (Family::Sync, "synchronize") => Fence(Builtin::ThreadFence),
            (Family::Sync, _) => Self::update(name, "fetch_and_", "_and_fetch")?,
            (Family::Gnu, "load_n") | (_, "load") => Load,
            (Family::Gnu, "store_n") | (_, "store") => Store,
            (Family::Gnu, "exchange_n") | (_, "exchange") => Exchange,
            (Family::Gnu, "compare_exchange_n")
            | (Family::Indirect, _)
            | (Family::C11, "compare_exchange_strong") => CompareExchange { is_weak: false },
            (Family::C11, "compare_exchange_weak") => CompareExchange { is_weak: true },
            (Family::C11, "init") => Initialize,
            (Family::Gnu, "test_and_set") => TestAndSet,
            (Family::Gnu, "clear") => Clear,
            (Family::Gnu, "always_lock_free") | (_, "is_lock_free") => IsLockFree,
            (_, "thread_fence") => Fence(Builtin::ThreadFence),
            (_, "signal_fence") => Fence(Builtin::SignalFence),
            _ => Self::update(name, "fetch_", "_fetch")?,
        };
        Some(Self { family, operation })
    }

    fn update(name: &str, before: &str, after: &str) -> Option<Operation> {
        use RmwOp::*;
        let (yields_old_value, name) =
            (name.starts_with(before), name.strip_prefix(before).or(name.strip_suffix(after))?);
        let op = [Add, Sub, And, Nand, Or, Xor, Min, Max, UMin, UMax]
            .into_iter()
            .find(|op| op.name() == name)?;
        Some(Operation::Update { op, yields_old_value })
    }

    /// How many arguments it takes, and how many of those at the end are orders.
    fn counts(self) -> (usize, usize) {
        use Operation::*;
        let is_indirect = usize::from(self.family == Family::Indirect);
        let (operands, orders) = match self.operation {
            Fence(_) => (0, 1),
            IsLockFree => (if self.family == Family::C11 { 1 } else { 2 }, 0),
            Load => (1 + is_indirect, 1),
            TestAndSet | Clear => (1, 1),
            Initialize => (2, 0),
            Store | Update { .. } => (2, 1),
            Exchange => (2 + is_indirect, 1),
            CompareSwap { .. } => (3, 0),
            CompareExchange { .. } => (if self.family == Family::C11 { 3 } else { 4 }, 2),
        };
        if self.family == Family::Sync { (operands, 0) } else { (operands + orders, orders) }
    }
}

impl Checker<'_, '_> {
    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        use Operation::*;
        let (Atomic { family, operation }, (count, order_count)) = (atomic, atomic.counts());
        self.check_count(arguments.len(), count, family == Family::Sync, span).then_some(())?;
        let mut orders: Vec<_> = arguments[count - order_count..count]
            .iter()
            .map(|&it| self.convert_for(Purpose::Argument, it, Type::INT))
            .collect();
        if orders.is_empty() {
            let order = match operation {
                Initialize => RELAXED,
                Clear => RELEASE,
                _ => SEQUENTIAL,
            };
            orders.push(self.integer(order, Type::INT, span));
        }
        let (pointer, ty) = match operation {
            Fence(fence) => return Some(self.builtin_node(fence, &orders, Type::VOID, span)),
            IsLockFree => return Some(self.is_lock_free(arguments[0], span)),
            _ => self.atomic_object(atomic, arguments[0])?,
        };
        let operand = |this: &mut Self, argument| {
            let argument =
                if family == Family::Indirect { this.behind(argument, ty, span) } else { argument };
            this.convert_for(Purpose::Argument, argument, ty)
        };
        let (builtin, mut operands, result) = match operation {
            Load => (Builtin::AtomicLoad, vec![], ty),
            Store | Initialize => {
                (Builtin::AtomicStore, vec![operand(self, arguments[1])], Type::VOID)
            }
            Exchange => (Builtin::AtomicExchange, vec![operand(self, arguments[1])], ty),
            TestAndSet => (Builtin::AtomicExchange, vec![self.integer(1, ty, span)], ty),
            Clear => {
                let zero = self.integer(0, Type::INT, span);
                (Builtin::AtomicStore, vec![self.convert(zero, ty)], Type::VOID)
            }
            Update { op, yields_old_value } => {
                let (op, operand) = self.update_operand(family, op, ty, arguments[1])?;
                (Builtin::AtomicUpdate { op, yields_old_value }, vec![operand], ty)
            }
            CompareSwap { yields_old_value } => {
                orders.clear();
                let operands = arguments[1..3].iter().map(|&it| operand(self, it)).collect();
                (
                    Builtin::SyncCompareSwap { yields_old_value },
                    operands,
                    if yields_old_value { ty } else { Type::BOOL },
                )
            }
            CompareExchange { is_weak } => {
                let expected = self.behind(arguments[1], ty, span);
                let (expected, desired) = (self.address(expected, ty), operand(self, arguments[2]));
                let weak = match family {
                    Family::C11 => self.integer(is_weak.into(), Type::BOOL, span),
                    _ => self.convert_for(Purpose::Argument, arguments[3], Type::BOOL),
                };
                (Builtin::AtomicCompareExchange, vec![expected, desired, weak], Type::BOOL)
            }
            Fence(_) | IsLockFree => unreachable!("it has no object"),
        };
        operands.insert(0, pointer);
        operands.extend(orders);
        let node = self.builtin_node(builtin, &operands, result, span);
        Some(match operation {
            TestAndSet => self.convert(node, Type::BOOL),
            Load | Exchange if family == Family::Indirect => {
                let destination = self.behind(arguments[count - 2], ty, span);
                let assignment = self.assign(destination, node, span);
                self.cast(Type::VOID, assignment, span)
            }
            _ => node,
        })
    }

    /// The pointer to the object, and the type of the object's values.
    fn atomic_object(
        &mut self,
        Atomic { family, operation }: Atomic,
        pointer: ExprId,
    ) -> Option<(ExprId, Type)> {
        if matches!(operation, Operation::TestAndSet | Operation::Clear) && family != Family::Sync {
            let pointer = self
                .argument(pointer, "a pointer", |this, ty| this.unit.types.pointee(ty).is_some())?;
            let bytes = self.unit.types.pointer_to(Type::UCHAR.with(Qualifiers::VOLATILE));
            return Some((self.convert(pointer, bytes), Type::UCHAR));
        }
        let wanted = match family {
            Family::C11 => "a pointer to an atomic type",
            Family::Indirect => "a pointer to a complete type",
            Family::Gnu | Family::Sync => "a pointer to a scalar",
        };
        let pointer = self.argument(pointer, wanted, |this, ty| {
            let types = &this.unit.types;
            types.pointee(ty).is_some_and(|it| match family {
                _ if types.size(it) == 0 || types.is_array(it) || !types.is_complete(it) => false,
                Family::C11 => it.is_atomic(),
                Family::Indirect => true,
                Family::Gnu | Family::Sync => types.is_scalar(it),
            })
        })?;
        let object = self.unit.types.pointee(self.type_of(pointer))?;
        if object.is_const() && !matches!(operation, Operation::Load) {
            self.fail_on(
                self.span_of(pointer),
                "an atomic operation cannot change an object of type {}",
                object,
            );
            return None;
        }
        Some((pointer, object.unqualified()))
    }

    /// The object of type `ty` that an argument points to.
    fn behind(&mut self, pointer: ExprId, ty: Type, span: Span) -> ExprId {
        let pointer = self.value(pointer);
        let qualifiers = self
            .unit
            .types
            .pointee(self.type_of(pointer))
            .map_or(Qualifiers::empty(), Type::qualifiers);
        let wanted = self.unit.types.pointer_to(ty.with(qualifiers - Qualifiers::ATOMIC));
        let pointer = self.convert_for(Purpose::Argument, pointer, wanted);
        self.dereference(pointer, span)
    }

    fn update_operand(
        &mut self,
        family: Family,
        op: RmwOp,
        ty: Type,
        operand: ExprId,
    ) -> Option<(RmwOp, ExprId)> {
        let (types, span) = (&self.unit.types, self.span_of(operand));
        if let Some(element) = types.pointee(ty) {
            // Only C11's functions count in elements.
            let stride = if family == Family::C11 { types.size(element) } else { 1 };
            let (count, stride) = (
                self.cast(Type::PTRDIFF, operand, span),
                self.integer(stride as i64, Type::PTRDIFF, span),
            );
            return Some((op, self.binary(BinaryOp::Multiply, count, stride, span)));
        }
        let is_unsigned = types.is_integer(ty) && !types.is_signed(ty);
        let op = match op {
            RmwOp::Min if is_unsigned => RmwOp::UMin,
            RmwOp::Max if is_unsigned => RmwOp::UMax,
            RmwOp::Add | RmwOp::Sub | RmwOp::Min | RmwOp::Max if types.is_float(ty) => op,
            _ if types.is_integer(ty) => op,
            _ => {
                self.fail_on(span, "this atomic operation cannot be applied to type {}", ty);
                return None;
            }
        };
        Some((op, self.convert_for(Purpose::Argument, operand, ty)))
    }

    /// True for the sizes that never need the library.
    fn is_lock_free(&mut self, size: ExprId, span: Span) -> ExprId {
        let size = self.convert_for(Purpose::Argument, size, Type::SIZE);
        let target = &self.options.target;
        let sizes = [1, 2, 4, 8, target.arch.widest_atomic(target.features)];
        if let Some(known) = eval::constant(&self.unit, size).and_then(|it| it.int()) {
            return self.integer(
                sizes.contains(&(known.unsigned() as u64)).into(),
                Type::BOOL,
                span,
            );
        }
        let size = self.share(size);
        let tests = sizes.map(|bytes| {
            let bytes = self.integer(bytes as i64, Type::SIZE, span);
            self.binary(BinaryOp::Equal, size, bytes, span)
        });
        let any = tests[1..]
            .iter()
            .fold(tests[0], |any, &test| self.binary(BinaryOp::Or, any, test, span));
        self.convert(any, Type::BOOL)
    }
}
