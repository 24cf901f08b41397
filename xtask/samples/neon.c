/* Calls each intrinsic in `calls.h` on many inputs, and prints a checksum of what it gives. */
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 24 };

static _Alignas(16) unsigned char inputs[4][64], result[64];

#define INPUT(T, index) (*(T *)inputs[index])
#define RESULT(T, call) (*(T *)result = call)

struct Call { const char *name; void (*run)(void); };

#include "calls.h"

static uint64_t state;

static uint64_t random_word(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

/* Floats are kept ordinary, since compilers may differ on which NaN they give. */
static void fill(int round, const char *name) {
  static const unsigned char edges[] = {0, 0, 1, 3, 7, 0x7f, 0x80, 0xff, 0xff, 0xfd};
  const char *suffix = strrchr(name, '_');
  unsigned char *all = inputs[0];
  for (size_t at = 0; at < sizeof inputs; at++)
    all[at] = round % 2 ? random_word() >> 9 : edges[random_word() % sizeof edges];
  for (size_t at = 0; at < sizeof inputs / 8; at++) {
    double a = ((int)(random_word() % 4001) - 2000) / 16.0 + 0.03125, b = (int)(random_word() % 9) - 4.5;
    if (strstr(name, "sqrt")) a *= a, b *= b;
    if (!strcmp(suffix, "_f32")) memcpy(all + 8 * at, (float[]){a, b}, 8);
    if (!strcmp(suffix, "_f64")) memcpy(all + 8 * at, at % 3 ? &a : &b, 8);
    if (strstr(name, "_f16")) ((uint64_t *)all)[at] &= 0xbfffbfffbfffbfff;
  }
}

int main(void) {
  for (const struct Call *call = calls; call->name; call++) {
    uint64_t sum = 0;
    state = 88172645463325252;
    for (int round = 0; round < ROUNDS; round++) {
      fill(round, call->name);
      memset(result, 0, sizeof result);
      call->run();
      for (int at = 0; at < 8; at++)
        sum = (sum ^ sum >> 29 ^ ((uint64_t *)result)[at] ^ ((uint64_t *)inputs[0])[at] * 3) * 0x100000001b3;
    }
    printf("%s %lx\n", call->name, sum);
  }
  uint64_t word = random_word();
  printf("acle %x %x %x %lx %u %u %lx %x %d %g\n", __crc32b(1, word), __crc32cd(2, word), __ror(word, 7),
         __rbitll(word), __clz(0), __clsl(word >> 9), __rev16ll(word), __rev(word), __jcvt(1e10), __rint32z(-1e12));
}
