//! What the C standard says about the functions of its library.

use wyrm_analysis::effects::call_flags;
use wyrm_ir::{
    Access, CallConv, FnAttrs, FnFlags, Function, GlobalKind, MemoryEffects, MemoryKind, Module,
    ParamFlags, Program, Signature, Type, Value,
};

/// The result, a colon and the parameters of each function that some pass knows: `v` for `void`, `p`
/// for a pointer, `w` and `q` for `i32` and `i64`, `f` and `d` for `float` and `double`, and `.` for
/// any further arguments.
fn prototype(name: &[u8]) -> Option<&'static [u8]> {
    Some(match name {
        b"abs" => b"w:w",
        b"labs" | b"llabs" => b"q:q",
        b"sqrt" | b"sin" | b"cos" | b"tan" | b"exp" | b"log" | b"log2" | b"log10" => b"d:d",
        b"sqrtf" | b"sinf" | b"cosf" | b"expf" | b"logf" => b"f:f",
        b"pow" | b"fmod" | b"atan2" => b"d:dd",
        b"powf" => b"f:ff",

        b"strlen" => b"q:p",
        b"strnlen" => b"q:pq",
        b"strspn" | b"strcspn" => b"q:pp",
        b"strcmp" | b"fputs" => b"w:pp",
        b"strncmp" | b"memcmp" | b"bcmp" => b"w:ppq",
        b"strchr" | b"strrchr" => b"p:pw",
        b"memchr" | b"memset" => b"p:pwq",
        b"strstr" | b"strpbrk" | b"strcpy" | b"strcat" => b"p:pp",
        b"strncpy" | b"strncat" | b"memcpy" | b"memmove" => b"p:ppq",

        b"__strcpy_chk" | b"__stpcpy_chk" | b"__strcat_chk" => b"p:ppq",
        b"__strncpy_chk" | b"__stpncpy_chk" | b"__strncat_chk" => b"p:ppqq",
        b"__memcpy_chk" | b"__mempcpy_chk" | b"__memmove_chk" => b"p:ppqq",
        b"__memset_chk" => b"p:pwqq",

        b"printf" => b"w:p.",
        b"fprintf" | b"sprintf" => b"w:pp.",
        b"__printf_chk" => b"w:wp.",
        b"__fprintf_chk" => b"w:pwp.",

        b"malloc" | b"valloc" | b"_Znwm" | b"_Znam" => b"p:q",
        b"calloc" | b"aligned_alloc" | b"memalign" => b"p:qq",
        b"realloc" => b"p:pq",
        b"reallocarray" => b"p:pqq",
        b"free" | b"_ZdlPv" | b"_ZdaPv" => b"v:p",
        b"_ZdlPvm" | b"_ZdaPvm" => b"v:pq",
        _ => return None,
    })
}

/// Whether the library has a function of this name and type. Many a program has a `log` of its own.
fn is_in_library(name: &[u8], signature: &Signature) -> bool {
    let Some([result, _, params @ ..]) = prototype(name) else { return false };
    let letter = |ty| match ty {
        Type::VOID => b'v',
        Type::PTR => b'p',
        Type::I32 => b'w',
        Type::I64 => b'q',
        Type::F32 => b'f',
        Type::F64 => b'd',
        _ => b'?',
    };
    let (params, compared) = match params {
        [fixed @ .., b'.'] => (fixed, fixed.len()),
        _ => (params, usize::MAX),
    };
    let actual = signature.params.iter().take(compared).map(|param| letter(param.ty));
    signature.convention == CallConv::C
        && letter(signature.result.ty) == *result
        && actual.eq(params.iter().copied())
}

/// Whether a function with these attributes may take `name` to be the library's.
pub(crate) fn allows_builtin(attrs: &FnAttrs, name: &[u8]) -> bool {
    !attrs.strings.iter().any(|(key, _)| {
        **key == *"no-builtins"
            || key.strip_prefix("no-builtin-").is_some_and(|key| key.as_bytes() == name)
    })
}

/// The name of the function that `call` calls, if it is the library's. The types of the arguments and
/// of the result are then those of its [`prototype`].
pub(crate) fn builtin_name<'a>(module: &'a Module, f: &Function, call: Value) -> Option<&'a [u8]> {
    let callee = &module.globals[f.direct_callee(call)?];
    // A program may replace `operator new`, so only the call of a `new` expression is the library's.
    let is_allowed =
        |flags: FnFlags| !flags.contains(FnFlags::NOBUILTIN) || flags.contains(FnFlags::BUILTIN);
    let is_builtin = callee.is_declaration()
        && !module.target.arch.is_gpu()
        && is_in_library(&callee.name, &module.signatures[f[call].signature()])
        && is_allowed(call_flags(module, f, call))
        && allows_builtin(&module.signatures[f.signature].attrs, &callee.name);
    is_builtin.then_some(&callee.name)
}

/// Whether `inst` calls `malloc`, `calloc` or C++'s plain `operator new`.
pub(crate) fn allocates(module: &Module, f: &Function, inst: Value) -> bool {
    f.opcode(inst).is_call()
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
            || !is_in_library(&global.name, signature)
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
