// What every random C and C++ program starts with.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef float f32; typedef double f64;

#define NOINLINE __attribute__((noinline))
#define INTEGERS(X) X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64)
#define EACH for (u32 k = 0; k < 1100; k++)
#define popcount __builtin_popcountl

#define DEFINE(T) T all_##T[1100];
INTEGERS(DEFINE) DEFINE(f32) DEFINE(f64)

static u64 hash;
static void mix(u64 x) { hash = (hash ^ x) * 0x100000001b3 + (hash >> 29); }

// The bits of a NaN are anyone's choice.
static void mix_float(f64 x) {
 u64 bits = 1;
 if (x == x) memcpy(&bits, &x, 8);
 mix(bits);
}

NOINLINE void reset(void) {
#define FILL(T) EACH all_##T[k] = (T)(k * 0x9e3779b97f4a7c15 >> k * 5 % 61);
 INTEGERS(FILL)
 EACH all_f32[k] = all_i8[k] / 4.0f, all_f64[k] = all_i16[k] / 3.0;
}

NOINLINE void report(void) {
#define MIX(T) EACH mix(all_##T[k]);
 INTEGERS(MIX)
 EACH mix_float(all_f32[k]), mix_float(all_f64[k]);
 printf("%lx\n", hash);
 reset();
}

NOINLINE void jump(jmp_buf to, int value) { longjmp(to, value); }

#ifdef __cplusplus
struct Guard {
 u64 mark;
 ~Guard() { mix(mark); }
};
struct Error : Guard {};
static void may_throw(u32 x) {
 if (x % 7 == 1) throw (int)x;
 if (x % 7 == 2) throw Error{{x}};
}
#define RUN(call) try { call; } catch (...) { mix(1); } report()
#else
#define RUN(call) call, report()
#endif

