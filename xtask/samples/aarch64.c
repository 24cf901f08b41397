/* What is particular to AArch64: its ABI, its frames, its atomics and its thread-local storage. */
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

int main(void) {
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
