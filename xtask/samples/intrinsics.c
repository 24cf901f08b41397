/* Calls every intrinsic in `calls.h` on many inputs, and prints a checksum for each. */

#include <immintrin.h>
#include <stdio.h>
#include <string.h>

enum { INPUTS = 32, ROUNDS = 400 };

static _Alignas(32) unsigned char inputs[INPUTS][32], memory[8][64];
static _Alignas(32) long long indices[4];
static unsigned long long state, checksum;

static unsigned long long next(void) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state ^ state >> 29;
}

__attribute__((noinline)) static void add(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) checksum = checksum * 1099511628211ull + ((const unsigned char *)bytes)[i];
}

/* Random bits, small numbers, floats, doubles or few distinct bytes. A NaN has no defined payload
   after arithmetic, so one bit of every exponent is cleared, in halves too. */
static void fill(unsigned char *to, int kind) {
  for (int i = 0; i < 32; i += 8) {
    unsigned long long bits = next();
    float floats[2] = {(short)bits / 8.0f, (signed char)(bits >> 16) / 2.0f};
    double number = (int)bits / 4096.0;
    if (kind == 0) bits &= ~0x1000100010001000ull;
    if (kind == 1) bits %= 70;
    if (kind == 2) memcpy(&bits, floats, 8), bits &= ~0x0400040004000400ull;
    if (kind == 3) memcpy(&bits, &number, 8), bits &= ~0x0000100010001000ull;
    if (kind == 4) bits &= 0x8001800180018001ull;
    memcpy(to + i, &bits, 8);
  }
}

#define INPUT(type, n) (*(type *)inputs[n])
#define POINTER(n) ((void *)memory[n])
#define INDICES(type) (*(type *)indices)
#define RESULT(call) do { __typeof__(call) result = call; add(&result, sizeof result); } while (0)

struct Call {
  const char *name;
  void (*run)(void);
};

#include "calls.h"

int main(void) {
  for (size_t call = 0; call < sizeof calls / sizeof *calls; call++) {
    state = checksum = 0;
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < INPUTS; i++) fill(inputs[i], i == 1 ? round / 5 % 5 : round % 5);
      for (int i = 0; i < 16; i++) fill(memory[i / 2] + i % 2 * 32, 0);
      for (int i = 0; i < 4; i++) indices[i] = next() % 16;
      calls[call].run();
      add(memory, 4 * sizeof *memory);
    }
    printf("%s %016llx\n", calls[call].name, checksum);
  }
}
