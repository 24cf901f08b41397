//! What the C standard says about the functions of its library.

use wyrm_analysis::effects::call_flags;
use wyrm_ir::{
    Access, FnAttrs, FnFlags, Function, GlobalKind, MemoryEffects, MemoryKind, Module, ParamFlags,
    Program, Value,
};

/// Whether a function with these attributes may take `name` to be the library's.
pub(crate) fn allows_builtin(attrs: &FnAttrs, name: &[u8]) -> bool {
    !attrs.strings.iter().any(|(key, _)| {
        **key == *"no-builtins"
            || key.strip_prefix("no-builtin-").is_some_and(|key| key.as_bytes() == name)
    })
}

/// The name of the function that `call` calls, if it may be the library's.
pub(crate) fn builtin_name<'a>(module: &'a Module, f: &Function, call: Value) -> Option<&'a [u8]> {
    let callee = &module.globals[f.direct_callee(call)?];
    let flags = call_flags(module, f, call);
    // A program may replace `operator new`, so only the call of a `new` expression is the library's.
    let is_builtin = callee.is_declaration()
        && !module.target.arch.is_gpu()
        && (!flags.contains(FnFlags::NOBUILTIN) || flags.contains(FnFlags::BUILTIN))
        && allows_builtin(&module.signatures[f.signature].attrs, &callee.name);
    is_builtin.then_some(&callee.name)
}

/// Whether `inst` calls `malloc`, `calloc` or C++'s plain `operator new`.
pub(crate) fn allocates(module: &Module, f: &Function, inst: Value) -> bool {
    f.opcode(inst).is_call()
        && f.ty(inst).is_ptr()
        && matches!(
            builtin_name(module, f, inst),
            Some(b"malloc" | b"calloc" | b"_Znwm" | b"_Znam")
        )
}

/// Whether `inst` is a call of `free` or C++'s plain `operator delete`.
pub(crate) fn frees(module: &Module, f: &Function, inst: Value) -> bool {
    matches!(
        builtin_name(module, f, inst),
        Some(b"free" | b"_ZdlPv" | b"_ZdlPvm" | b"_ZdaPv" | b"_ZdaPvm")
    )
}

/// The arguments whose product is the size of the object that `call` returns, by their indices.
pub(crate) fn allocation_size(
    module: &Module,
    f: &Function,
    call: Value,
) -> Option<(u8, Option<u8>)> {
    let declared = f.direct_callee(call).and_then(|callee| module.signature_of(callee));
    let signatures = [&module.signatures[f[call].signature()]].into_iter().chain(declared);
    // glibc only gives the attribute to compilers that claim to be GCC 4.3 or later.
    signatures.filter_map(|it| it.attrs.alloc_size).next().or_else(|| {
        Some(match builtin_name(module, f, call)? {
            b"malloc" | b"valloc" => (0, None),
            b"realloc" | b"aligned_alloc" | b"memalign" => (1, None),
            b"calloc" => (0, Some(1)),
            b"reallocarray" => (1, Some(2)),
            _ => return None,
        })
    })
}

/// What a library function that always returns does to memory, and whether its result may point
/// into an argument.
fn effects_of(name: &[u8]) -> Option<(MemoryEffects, bool)> {
    let on = |kind, access| MemoryEffects::NONE.with(kind, access);
    let (reads, changes) =
        (on(MemoryKind::Argument, Access::READ), on(MemoryKind::Argument, Access::all()));
    let errno = on(MemoryKind::Errno, Access::WRITE);
    let heap = on(MemoryKind::Inaccessible, Access::all()).union(errno);
    Some(match name {
        b"abs" | b"labs" | b"llabs" => (MemoryEffects::NONE, false),
        b"strlen" | b"strnlen" | b"strcmp" | b"strncmp" | b"memcmp" | b"bcmp" | b"strspn"
        | b"strcspn" => (reads, false),
        b"strchr" | b"strrchr" | b"memchr" | b"strstr" | b"strpbrk" => (reads, true),
        b"strcpy" | b"strncpy" | b"strcat" | b"strncat" => (changes, true),
        b"malloc" | b"calloc" => (heap, false),
        b"free" => (heap.union(changes), false),
        b"sqrt" | b"sqrtf" | b"sin" | b"sinf" | b"cos" | b"cosf" | b"tan" | b"exp" | b"expf"
        | b"log" | b"logf" | b"log2" | b"log10" | b"pow" | b"powf" | b"fmod" | b"atan2" => {
            (errno, false)
        }
        _ => return None,
    })
}

/// Adds what is known of library functions to their declarations.
pub(crate) fn annotate(program: &mut Program) {
    let module = &program.module;
    let mut signatures = Vec::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.is_declaration()) {
        let Some((signature, (memory, returns_argument))) =
            module.signature_of(id).zip(effects_of(&global.name))
        else {
            continue;
        };
        let allows =
            |f: &Function| allows_builtin(&module.signatures[f.signature].attrs, &global.name);
        if signature.attrs.flags.contains(FnFlags::NOBUILTIN)
            || !program.functions().all(|(_, f)| allows(f))
        {
            continue;
        }
        let mut signature = signature.clone();
        signature.attrs.memory = signature.attrs.memory.intersection(memory);
        signature.attrs.flags |= FnFlags::NOUNWIND | FnFlags::WILLRETURN | FnFlags::NOCALLBACK;
        for param in signature.params.iter_mut().filter(|p| p.ty.is_ptr() && !returns_argument) {
            param.attrs.flags |= ParamFlags::NOCAPTURE;
        }
        signatures.push((id, module.signatures.intern(signature)));
    }
    for (id, signature) in signatures {
        if let GlobalKind::Function(declaration) = &mut program.module.globals[id].kind {
            declaration.signature = signature;
        }
    }
}
