//! The `llvm.coro.*` intrinsics, and the lowering of those that need to know nothing of a frame but
//! its start.

use rustc_hash::FxHashMap;
use wyrm_ir::{
    Align, Builder, Data, Function, Global, GlobalId, GlobalKind, IntPredicate, Linkage, Module,
    Opcode, Program, Relocation, RelocationTarget, Signature, Type, Unsupported, Value, Variable,
};

use super::{DESTROY_OFFSET, HEADER_SIZE, RESUME_OFFSET, parts};

pub const POINTER_ALIGN: Align = Align::at_least(8);

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Resume,
    Destroy,
    Done,
    Promise,
    Noop,
    /// Calls the wrapper of `await_suspend`.
    Await,
    /// Likewise, and resumes the coroutine that it returns.
    AwaitHandle,
    Id,
    Alloc,
    Begin,
    Frame,
    Size,
    Align,
    Free,
    Save,
    Suspend,
    End,
    IsInRamp,
}

/// The name, the result and the parameters. `coro.end` has changed over the versions of LLVM.
const TABLE: &[(&str, Operation, Type, &[Type])] = {
    use Operation::*;
    const PTR: Type = Type::PTR;
    &[
        ("resume", Resume, Type::VOID, &[PTR]),
        ("destroy", Destroy, Type::VOID, &[PTR]),
        ("done", Done, Type::I1, &[PTR]),
        ("promise", Promise, PTR, &[PTR, Type::I32, Type::I1]),
        ("noop", Noop, PTR, &[]),
        ("await.suspend.void", Await, Type::VOID, &[PTR, PTR, PTR]),
        ("await.suspend.bool", Await, Type::I1, &[PTR, PTR, PTR]),
        ("await.suspend.handle", AwaitHandle, Type::VOID, &[PTR, PTR, PTR]),
        ("id", Id, Type::TOKEN, &[Type::I32, PTR, PTR, PTR]),
        ("alloc", Alloc, Type::I1, &[Type::TOKEN]),
        ("begin", Begin, PTR, &[Type::TOKEN, PTR]),
        ("frame", Frame, PTR, &[]),
        ("size.i32", Size, Type::I32, &[]),
        ("size.i64", Size, Type::I64, &[]),
        ("align.i32", Align, Type::I32, &[]),
        ("align.i64", Align, Type::I64, &[]),
        ("free", Free, PTR, &[Type::TOKEN, PTR]),
        ("save", Save, Type::TOKEN, &[PTR]),
        ("suspend", Suspend, Type::I8, &[Type::TOKEN, Type::I1]),
        ("end", End, Type::VOID, &[PTR, Type::I1, Type::TOKEN]),
        ("end", End, Type::I1, &[PTR, Type::I1, Type::TOKEN]),
        ("end", End, Type::I1, &[PTR, Type::I1]),
        ("is_in_ramp", IsInRamp, Type::I1, &[]),
    ]
};

/// The intrinsics that a module declares.
pub struct Operations {
    declared: FxHashMap<GlobalId, Operation>,
    /// The frame of the coroutine that does nothing, once it is needed.
    noop: Option<GlobalId>,
}

/// The calls in one function that are left to its splitting.
#[derive(Default)]
pub struct Calls {
    own: Vec<(Operation, Value)>,
    /// The calls that resume another coroutine.
    pub transfers: Vec<Value>,
}

impl Calls {
    pub fn of(&self, wanted: Operation) -> impl Iterator<Item = Value> {
        self.own.iter().filter(move |it| it.0 == wanted).map(|it| it.1)
    }

    pub fn has_any_of_a_coroutine(&self) -> bool {
        !self.own.is_empty()
    }
}

impl Operations {
    pub fn declared_in(module: &Module) -> Result<Option<Self>, Unsupported> {
        let mut declared = FxHashMap::default();
        for (id, global) in module.globals.iter() {
            let Some(name) = global.name.strip_prefix(b"llvm.coro.") else { continue };
            let Some(signature) = module.signature_of(id) else { continue };
            let mut rows = TABLE.iter().filter(|row| row.0.as_bytes() == name);
            let row = rows.find(|row| signature.same_type(&Signature::new(row.2, row.3)));
            let unknown = || Unsupported(format!("the intrinsic `{}`", global.name.escape_ascii()));
            declared.insert(id, row.ok_or_else(unknown)?.1);
        }
        if declared.is_empty() {
            return Ok(None);
        }
        let is_misused = |global: &Global| match &global.kind {
            GlobalKind::Variable(variable) => variable
                .initializer
                .iter()
                .flat_map(Data::references)
                .any(|it| declared.contains_key(&it)),
            GlobalKind::Alias { target, .. } | GlobalKind::IFunc { resolver: target, .. } => {
                declared.contains_key(target)
            }
            _ => false,
        };
        let mut structors = module.constructors.iter().chain(&module.destructors);
        if module.globals.iter().any(|it| is_misused(it.1))
            || structors.any(|it| declared.contains_key(&it.function))
        {
            return Err(Unsupported("the address of an `llvm.coro` intrinsic".into()));
        }
        Ok(Some(Self { declared, noop: None }))
    }

    pub fn contains(&self, global: GlobalId) -> bool {
        self.declared.contains_key(&global)
    }

    pub fn declarations(&self) -> impl Iterator<Item = GlobalId> {
        self.declared.keys().copied()
    }

    /// The operation that `inst` calls for. Any other use of an intrinsic is refused.
    fn of(
        &self,
        module: &Module,
        f: &Function,
        inst: Value,
    ) -> Result<Option<Operation>, Unsupported> {
        let named = |&value: &Value| f[value].global().and_then(|it| self.declared.get(&it.0));
        let operands = f.operands(inst);
        let Some(position) = operands.iter().rposition(|it| named(it).is_some()) else {
            return Ok(None);
        };
        let operation = named(&operands[position]).copied();
        let may_throw = matches!(
            operation,
            Some(
                Operation::Resume | Operation::Destroy | Operation::Await | Operation::AwaitHandle
            )
        );
        let is_call =
            f.opcode(inst) == Opcode::Call || may_throw && f.opcode(inst) == Opcode::Invoke;
        let declared =
            (is_call && position == 0).then(|| module.signature_of(f.direct_callee(inst)?));
        let fits = |it: &Signature| {
            let site = &module.signatures[f[inst].signature()];
            site.same_type(it) && site.bundles.is_empty()
        };
        match declared.flatten().is_some_and(fits) {
            true => Ok(operation),
            false => Err(Unsupported("this use of an `llvm.coro` intrinsic".into())),
        }
    }

    pub fn lower_uses_of_handles(
        &mut self,
        program: &mut Program,
        f: &mut Function,
    ) -> Result<Calls, Unsupported> {
        let (mut calls, mut insts) = (Calls::default(), Vec::new());
        let mut invoked = Vec::new();
        for block in f.blocks() {
            f.take_insts(block, &mut insts);
            for &inst in &insts {
                let operation = self.of(&program.module, f, inst)?;
                let mut b = Builder::new(f, block);
                b.loc = b[inst].loc;
                operation.map_or(Ok(()), |it| self.lower(program, &mut b, it, inst, &mut calls))?;
                b.push(block, inst);
                match (operation, b.opcode(inst)) {
                    (Some(Operation::AwaitHandle), Opcode::Call) => {
                        calls.transfers.push(call_through(&program.module, &mut b, inst));
                    }
                    (Some(Operation::AwaitHandle), _) => invoked.push(inst),
                    _ => {}
                }
            }
        }
        for handle in invoked {
            let from = f.block_of(handle);
            let block = f.split_edge(from, f.successors(from)[0]);
            f.take_insts(block, &mut insts);
            let mut b = Builder::new(f, block);
            b.loc = b[handle].loc;
            calls.transfers.push(call_through(&program.module, &mut b, handle));
            f.push(block, insts[0]);
        }
        f.sweep();
        Ok(calls)
    }

    /// `b` emits what goes before the call.
    fn lower(
        &mut self,
        program: &mut Program,
        b: &mut Builder,
        operation: Operation,
        call: Value,
        calls: &mut Calls,
    ) -> Result<(), Unsupported> {
        let arguments = b.arguments(call).to_vec();
        let result = match (operation, &arguments[..]) {
            (Operation::Resume | Operation::Destroy, &[handle]) => {
                let resumes = operation == Operation::Resume;
                let callee =
                    function_at(b, handle, if resumes { RESUME_OFFSET } else { DESTROY_OFFSET });
                redirect(&program.module, b, call, Type::VOID, &[callee, handle]);
                calls.transfers.extend(resumes.then_some(call));
                return Ok(());
            }
            (Operation::Await | Operation::AwaitHandle, &[awaiter, handle, wrapper]) => {
                let ty = if operation == Operation::Await { b.ty(call) } else { Type::PTR };
                redirect(&program.module, b, call, ty, &[wrapper, awaiter, handle]);
                return Ok(());
            }
            (Operation::Done, &[handle]) => {
                let (function, null) = (function_at(b, handle, RESUME_OFFSET), b.zero(Type::PTR));
                b.icmp(IntPredicate::Eq, function, null)
            }
            (Operation::Promise, &[pointer, align, is_from_promise]) => {
                let offset = constant(b, align)?.max(HEADER_SIZE) as i64;
                let is_from_promise = constant(b, is_from_promise)? != 0;
                b.offset(pointer, if is_from_promise { -offset } else { offset })
            }
            (Operation::Noop, _) => {
                let frame = *self.noop.get_or_insert_with(|| add_noop_frame(program));
                b.global(Type::PTR, frame, 0)
            }
            _ => {
                calls.own.push((operation, call));
                return Ok(());
            }
        };
        b.replace(call, result);
        Ok(())
    }
}

pub fn constant(f: &Function, operand: Value) -> Result<u64, Unsupported> {
    f.as_u64(operand).ok_or_else(|| {
        Unsupported("a variable where an `llvm.coro` intrinsic wants a constant".into())
    })
}

fn function_at(b: &mut Builder, handle: Value, offset: i64) -> Value {
    let address = b.offset(handle, offset);
    b.load(Type::PTR, address, POINTER_ALIGN)
}

/// Resumes the coroutine of `handle`.
fn call_through(module: &Module, b: &mut Builder, handle: Value) -> Value {
    let callee = function_at(b, handle, RESUME_OFFSET);
    let signature = module.signatures.intern(Signature::new(Type::VOID, &[Type::PTR]));
    b.call(Type::VOID, signature, callee, &[handle])
}

/// Gives a call another callee, other pointers as arguments and another result.
fn redirect(module: &Module, f: &mut Function, call: Value, ty: Type, operands: &[Value]) {
    let mut signature = Signature::new(ty, &vec![Type::PTR; operands.len() - 1]);
    signature.attrs.flags = module.signatures[f[call].signature()].attrs.flags;
    f[call] = f.with_operands(f[call], operands);
    f[call].set_signature(module.signatures.intern(signature));
    f[call].ty = ty;
}

fn add_noop_frame(program: &mut Program) -> GlobalId {
    let signature = program.module.signatures.intern(Signature::new(Type::VOID, &[Type::PTR]));
    let mut nothing = Function::new(&program.module, signature);
    Builder::new(&mut nothing, wyrm_ir::Block::ENTRY).terminate(Opcode::Ret, &[], &[]);
    let function = parts::declare(program, b"coroutine.noop", signature);
    program.bodies[function] = Some(Box::new(nothing));
    let relocations = [RESUME_OFFSET, DESTROY_OFFSET].map(|offset| Relocation {
        offset: offset as u64,
        size: 8,
        target: RelocationTarget::Global(function),
        addend: 0,
        relative_to: None,
    });
    let frame = GlobalKind::Variable(Variable {
        ty: program.module.types.tuple(&[Type::PTR; 2]),
        initializer: Some(Data { relocations: relocations.into(), ..Data::default() }),
        constant: true,
        externally_initialized: false,
        debug: Vec::new(),
    });
    program.add_global(Global {
        linkage: Linkage::Private,
        dso_local: true,
        ..Global::new(b"", frame)
    })
}
