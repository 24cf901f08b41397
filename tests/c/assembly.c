// Extended asm: ties, memory, named registers, flags and labels.
#include <assert.h>
#include <cpuid.h>

static int jumps(int x) {
  int doubled;
  asm goto("lea (%q1,%q1), %0; test %1, %1; jz %l[zero]" : "=&r"(doubled) : "r"(x) : "cc" : zero);
  return doubled;
zero:
  return doubled - 1;
}

int main(void) {
  long sum = 40, in_memory = 1;
  asm("{addq %[two], %0|add %0, %[two]}" : "+r"(sum) : [two] "i"(2));
  asm("incq %0" : "+m"(in_memory));
  assert(sum == 42 && in_memory == 2);

  unsigned long low, high;
  asm("mulq %3" : "=a"(low), "=d"(high) : "0"(1ul << 63), "rm"(sum));
  assert(low == 0 && high == 21);

  register long fixed asm("r10") = 7;
  _Bool is_equal;
  asm("cmp $7, %%r10" : "=@ccz"(is_equal) : "r"(fixed));
  assert(is_equal && jumps(4) == 8 && jumps(0) == -1);

  unsigned a, b, c, d;
  assert(__get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2);
}
