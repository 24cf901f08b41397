//! `wyrm-cc`, one word for `CC`: it becomes the `wyrm` that lies beside it, which sees by that name
//! that it is to run `cc`.
//!
//! Cargo cannot install a link, and a second copy of the compiler would double the time that
//! installing takes. Loading the C library only to leave it again would add a fifth to the time of a
//! small compilation, so on x86-64 this program is two system calls and has no loader.
#![cfg_attr(bare_launcher, no_main)]

#[cfg(not(bare_launcher))]
mod launcher;

#[cfg(not(bare_launcher))]
fn main() -> std::process::ExitCode {
    let compiler = std::env::current_exe().unwrap_or_default().with_file_name("wyrm");
    launcher::replace_with(std::process::Command::new(compiler).arg("cc"))
}

// SAFETY: the kernel starts this with the count, the arguments and the environment on the stack. It
// uses nothing that a loader would have had to set up, and it never returns.
#[cfg(bare_launcher)]
#[allow(unsafe_code)]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    std::arch::naked_asm!(
        "mov rbx, rsp",
        "sub rsp, {PATH_MAX} + 16",
        // The path of this program.
        "mov eax, {READLINK}; lea rdi, [rip + 5f]; mov rsi, rsp; mov edx, {PATH_MAX}; syscall",
        // Replace what follows its last slash.
        "2: dec rax; js 3f; cmp byte ptr [rsp + rax], '/'; jne 2b",
        "mov qword ptr [rsp + rax + 1], {WYRM}",
        // Whatever this program was called, the first argument says `wyrm-cc`.
        "lea rax, [rip + 6f]; mov [rbx + 8], rax",
        "mov rcx, [rbx]; lea rsi, [rbx + 8]; lea rdx, [rsi + 8 * rcx + 8]",
        "mov eax, {EXECVE}; mov rdi, rsp; syscall",
        "3: mov eax, {WRITE}; mov edi, 2; lea rsi, [rip + 7f]; lea rdx, [rip + 8f]; sub rdx, rsi; syscall",
        "mov eax, {EXIT}; mov edi, 1; syscall",
        "5: .asciz \"/proc/self/exe\"",
        "6: .asciz \"wyrm-cc\"",
        "7: .ascii \"wyrm-cc: error: cannot run `wyrm`; it must be in the same folder, and /proc must be mounted\\n\"",
        "8:",
        PATH_MAX = const libc::PATH_MAX,
        WYRM = const u32::from_le_bytes(*b"wyrm"),
        READLINK = const libc::SYS_readlink,
        EXECVE = const libc::SYS_execve,
        WRITE = const libc::SYS_write,
        EXIT = const libc::SYS_exit,
    )
}
