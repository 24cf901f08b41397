/* What is particular to AArch64: its ABI, its frames, its atomics, its thread-local storage and
   its inline assembly. */
#include <float.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

struct floats { float x, y, z; };
struct words { long a, b; };
struct large { long a[5]; };
struct padded { char c; int : 0; };

static _Thread_local int own = 3;
_Thread_local long shared __attribute__((tls_model("initial-exec"))) = 4;
_Thread_local long general = 5;
static atomic_int counter;
static _Atomic unsigned char flags;

OPAQUE static void list(int count, ...) {
  va_list all, copy;
  va_start(all, count);
  va_copy(copy, all);
  while (count--) {
    struct floats f = va_arg(copy, struct floats);
    struct words w = va_arg(copy, struct words);
    __int128 wide = va_arg(copy, __int128);
    struct large l = va_arg(copy, struct large);
    printf("%g %g %ld %ld %ld %Lg\n", f.x, f.z, w.b, (long)(wide >> 64), l.a[4], va_arg(copy, long double));
  }
  va_end(copy);
  va_end(all);
}

OPAQUE void fill(char *to, int count) { memset(to, count, count); }

OPAQUE static int frames(int count) {
  char far[100000], varying[count];
  _Alignas(64) char aligned[64];
  fill(far + 99000, 9), fill(varying, count), fill(aligned, 64);
  return far[99001] + varying[count - 1] + aligned[63] + (int)((long)aligned & 63);
}

static void farewell(int *value) { printf("unwound %d\n", *value); }

OPAQUE void leave(void) { pthread_exit(0); }

static void *work(void *unused) {
  __attribute__((cleanup(farewell))) int value = ++own;
  for (int i = 0; i < 10000; i++) counter++;
  leave();
  return unused;
}

typedef int lanes __attribute__((vector_size(16)));
typedef short half __attribute__((vector_size(8)));

__asm__(".text; .p2align 2; .type literal, %function\n"
        "value .req x0\n"
        "literal: hint 34; ldr value, =0x123456789abc; adr x1, 1f; ldr w1, [x1]; add value, value, x1; ret\n"
        "1: .word 4; .ltorg; .unreq value");
long literal(void);

OPAQUE static long assembly(long x, double y) {
  register long number __asm__("x8") = 172, pid __asm__("x0"), scratch __asm__("x16") = x;
  __asm__ volatile("svc #0" : "=r"(pid) : "r"(number) : "memory");
  long is_running = pid > 0;
  int word = 5, old, is_less;
  __asm__ volatile("1: ldxr %w0, %1; add w17, %w0, %w2; stxr w9, w17, %1; cbnz w9, 1b"
                   : "=&r"(old), "+Q"(word) : "rI"(3) : "x9", "x17");
  scratch = x;
  __asm__("eor %0, %0, %1; add %0, %0, %x2" : "+r"(scratch) : "L"(0xff00L), "rZ"(0L) : "x30", "v8", "x19");
  long flipped = scratch;
  __asm__("cmp %1, #%c2" : "=@cclt"(is_less) : "r"(x), "i"(100));
  __asm__("fsqrt %d0, %d0" : "+w"(y));
  lanes all = {1, 2, 3, 4};
  half narrow;
  __asm__("sqxtn %0.4h, %1.4s" : "=w"(narrow) : "w"(all * (int)x));
  __asm__ goto("tbnz %w0, #0, %l[odd]" : : "r"(x) : : odd);
  return -1;
odd:
  return is_running + old + word + flipped + is_less + (long)y + narrow[3] + literal();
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
  static _Atomic __int128 pair = 1;
  pair += (__int128)3 << 64;
  printf("%ld %ld\n", assembly(7, 81), (long)(pair >> 64));
  for (int i = 0; i < 6; i++) printf("%d\n", choose(i, puts));

  struct floats f = {1.5f, 2, 3};
  struct words w = {4, 5};
  struct large l = {{[4] = 6}};
  __int128 wide = (__int128)7 << 64;
  list(3, f, w, wide, l, 0.1L, f, w, wide, l, 0.2L, f, w, wide, l, 0.3L);
  printf("%d %zu %d %d %d\n", frames(20), _Alignof(struct padded), (char)-1, L'a' - 98 > 0, LDBL_MANT_DIG);

  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  for (int i = 0; i < 10000; i++) counter += 2;
  pthread_join(thread, 0);
  unsigned char expected = 0;
  int has_swapped = atomic_compare_exchange_strong(&flags, &expected, 200);
  __asm__ volatile("" : "+r"(has_swapped) : : "memory");
  printf("%d %d %d %d %ld\n", counter, has_swapped, atomic_fetch_or(&flags, 1), own, ++shared + ++general);
}
