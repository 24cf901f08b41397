/* What is particular to RISC-V: its ABI, its frames, its atomics, its thread-local storage, its
   inline assembly, and code that the linker shortens. */
#include <float.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#define TEN(x) x x x x x x x x x x

struct mixed { float x; int n; };
struct words { long a, b; };
struct large { long a[5]; };
struct __attribute__((packed)) loose { char c; long n; double d; };

static _Thread_local int own = 3;
_Thread_local long shared __attribute__((tls_model("initial-exec"))) = 4;
_Thread_local long general = 5;
static atomic_int counter;
static _Atomic unsigned char flags[4];
static _Atomic short halves[2];
volatile int sink;

OPAQUE static void list(int count, ...) {
  va_list all, copy;
  va_start(all, count);
  va_copy(copy, all);
  while (count--) {
    struct mixed m = va_arg(copy, struct mixed);
    struct words w = va_arg(copy, struct words);
    __int128 wide = va_arg(copy, __int128);
    struct large l = va_arg(copy, struct large);
    printf("%g %d %ld %ld %ld %Lg\n", m.x, m.n, w.b, (long)(wide >> 64), l.a[4], va_arg(copy, long double));
  }
  va_end(copy);
  va_end(all);
}

OPAQUE double crowded(double a, double b, double c, double d, double e, double f, double g,
                      struct mixed last, float spilled, struct mixed whole, unsigned word) {
  return a + b + c + d + e + f + g + last.x * last.n + spilled + whole.x * whole.n + (word > 1u << 31);
}

OPAQUE double unaligned(struct loose *it) { return it->d += it->n++; }

OPAQUE void fill(char *to, int count) { memset(to, count, count); }

OPAQUE static int frames(int count) {
  char far[100000], varying[count];
  _Alignas(64) char aligned[64];
  fill(far + 99000, 9), fill(varying, count), fill(aligned, 64);
  return far[99001] + varying[count - 1] + aligned[63] + (int)((long)aligned & 63);
}

OPAQUE __attribute__((aligned(64))) static int realigned(void) {
  _Alignas(8192) char page[5000];
  fill(page, 9);
  return page[8] + (int)((long)page & 8191) + (int)((long)realigned & 63);
}

/* The loop is too long for a conditional branch. */
OPAQUE static int distant(int count) {
  do { TEN(TEN(TEN(sink += 3;))) } while (--count);
  return sink;
}

static void farewell(int *value) { printf("unwound %d\n", *value); }

OPAQUE void leave(void) { pthread_exit(0); }

static void *work(void *unused) {
  __attribute__((cleanup(farewell))) int value = ++own;
  for (int i = 0; i < 10000; i++) counter++, flags[2]++, halves[1] -= 3;
  leave();
  return unused;
}

#ifdef ASSEMBLY_FILE
__asm__(".text; .p2align 1; .type measured, @function\n"
        "measured: .cfi_startproc; addi sp, sp, -16; .cfi_def_cfa_offset 16; sd ra, 8(sp)\n"
        "1: call .Lnumber; .p2align 4\n"
        "2: lla a1, 2b; lla a2, 1b; sub a2, a1, a2; lw a3, 4f; sub a2, a2, a3; andi a1, a1, 15\n"
        "add a0, a0, a1; add a0, a0, a2; ld ra, 8(sp); addi sp, sp, 16; ret\n"
        ".Lnumber: li a0, 0x123456789abc; ret; .cfi_endproc\n"
        ".section .rodata; .p2align 2; 4: .word 2b - 1b; .text");
long measured(void);
#else
#define measured() 0x123456789abc
#endif

OPAQUE static long assembly(long x, double y) {
  register long number __asm__("a7") = 172, pid __asm__("a0");
  __asm__ volatile("ecall" : "=r"(pid) : "r"(number) : "memory");
  long is_running = pid > 0, thread, mode;
  int word = 5, old;
  __asm__ volatile("1: lr.w.aq %0, %1; add%i2 t6, %0, %2; sc.w.rl t0, t6, %1; bnez t0, 1b"
                   : "=&r"(old), "+A"(word) : "rI"(3) : "t0", "t6");
  __asm__("xor %0, %0, %z1; .p2align 3; li ra, 0" : "+r"(x) : "rJ"(0L) : "ra", "s3", "fs1");
  __asm__("mv %0, tp; frrm %1" : "=r"(thread), "=r"(mode));
  __asm__("fsqrt.d %0, %0" : "+f"(y));
  __asm__ goto("bgtz %0, %l[positive]" : : "r"(x) : : positive);
  return -1;
positive:
  return is_running + old + word + (thread == (long)__builtin_thread_pointer()) + mode + (long)y + measured();
}

OPAQUE static int choose(int which, int (*next)(const char *)) {
  switch (which) {
  case 0: return next("zero");
  case 1: return puts("one") + 1;
  case 2: return next("two") * 3;
  case 3: return __builtin_return_address(0) < (void *)(1L << 52);
  case 4: return which << next("four");
  default: return 9;
  }
}

int main(void) {
  printf("%ld\n", assembly(7, 81));
  for (int i = 0; i < 6; i++) printf("%d\n", choose(i, puts));

  struct mixed m = {1.5f, 2};
  struct words w = {4, 5};
  struct large l = {{[4] = 6}};
  struct loose loose = {1, 2, 3};
  __int128 wide = (__int128)7 << 64;
  list(3, m, w, wide, l, 0.1L, m, w, wide, l, 0.2L, m, w, wide, l, 0.3L);
  printf("%g %g\n", crowded(1, 2, 3, 4, 5, 6, 7, m, 8, m, -1), unaligned(&loose));
  printf("%d %d %d %d %d\n", frames(20), realigned(), distant(2), (char)-1, LDBL_MANT_DIG);

  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  for (int i = 0; i < 10000; i++) counter += 2, flags[2] += 2, halves[0]++;
  pthread_join(thread, 0);
  unsigned char expected = 0;
  int has_swapped = atomic_compare_exchange_strong(&flags[1], &expected, 200);
  printf("%d %d %d %d %d %d\n", counter, has_swapped, atomic_fetch_or(&flags[1], 1), flags[2], halves[0], halves[1]);
  printf("%d %ld\n", own, ++shared + ++general);
}
