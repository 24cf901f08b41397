// Inline assembly that reaches beyond its own statement, so that the unit is assembled as a whole.
#include <assert.h>

__asm__(".macro add_to reg, amount\n add $\\amount, \\reg\n .endm\n"
        ".set STEP, 5\n"
        ".data\n seven: .long 7\n"
        ".text\n .type twice, @function\n"
        "twice: .cfi_startproc\n lea (%rdi,%rdi), %eax\n ret\n .cfi_endproc\n");
extern int seven;
int twice(int);

struct Entry { int offset, value; };
extern const struct Entry __start_entries[], __stop_entries[];

static inline __attribute__((always_inline)) int record(void) {
    __asm__ goto("1: jmp %l0\n"
                 ".pushsection entries, \"a\"\n .long 1b - ., 42\n .popsection" :::: taken);
    return 0;
taken:
    return 1;
}

static inline __attribute__((always_inline)) int count_down(int from) {
    int steps = 0;
    __asm__("again%=: inc %1\n dec %0\n jnz again%=" : "+r"(from), "+r"(steps));
    return steps;
}

static unsigned __int128 multiply_add(unsigned long a, unsigned long b, unsigned __int128 c) {
    unsigned __int128 product;
    _Bool carry;
    __asm__("mulq %2" : "=A"(product) : "a"(a), "rm"(b) : "cc");
    __asm__("add %2, %%rax\n adc %3, %%rdx" : "+A"(product), "=@ccc"(carry) : "r"((long)c), "r"((long)(c >> 64)));
    return product + carry;
}

typedef int Lanes __attribute__((vector_size(32)));

__attribute__((target("avx2"))) static int add_lanes(int number) {
    Lanes a = {1, 2, 3, 4, 5, 6, 7, number}, sum;
    __asm__("vpaddd {%1, %1, %0|%0, %1, %1}" : "=x"(sum) : "x"(a));
    __asm__("vextracti128 $1, %t0, %x0" : "+x"(sum));
    return sum[3];
}

int main(void) {
    assert(multiply_add(1ul << 63, 6, (unsigned __int128)1 << 64 | 5) == ((unsigned __int128)4 << 64 | 5));
    assert(!__builtin_cpu_supports("avx2") || add_lanes(21) == 42);

    int number = 1;
    __asm__("add_to %0, STEP\n or%z0 %0, %0" : "+r"(number));
    assert(number == 6 && twice(seven) == 14);
    assert(count_down(3) + count_down(4) == 7);

    assert(record() + record() == 2);
    assert(__stop_entries - __start_entries == 2 && __start_entries[1].value == 42);

    __asm__ volatile("jmp .Lshared");
    __asm__ volatile("ud2");
    __asm__ volatile(".Lshared: .cfi_remember_state\n .cfi_restore_state");

    __asm__(".intel_syntax noprefix\n lea eax, [rax + 2*rax]\n .att_syntax" : "+a"(number));
    assert(number == 18);
}
