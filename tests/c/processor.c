// What libgcc knows of the processor, indirect functions, and targets set by a pragma.
#include <assert.h>
#include <cpuid.h>

#pragma clang attribute push(__attribute__((target("popcnt"))), apply_to = function)
int count_quickly(unsigned x) { return __builtin_popcount(x); } // ir: "target-features"="+popcnt"
#pragma clang attribute pop
static int count_slowly(unsigned x) { return __builtin_popcount(x); }

static int (*choose(void))(unsigned) {
  __builtin_cpu_init();
  return __builtin_cpu_supports("popcnt") ? count_quickly : count_slowly;
}
int count(unsigned) __attribute__((ifunc("choose")));

int main(void) {
  assert(count(0xF1) == 5 && __builtin_cpu_supports("sse2"));
  unsigned a, b, c, d;
  __get_cpuid(0, &a, &b, &c, &d);
  assert(__builtin_cpu_is("intel") == (b == 0x756e6547) && __builtin_cpu_is("amd") == (b == 0x68747541));
  __get_cpuid(1, &a, &b, &c, &d);
  assert(__builtin_cpu_supports("movbe") == (c >> 22 & 1));
}
