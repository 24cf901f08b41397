#include "shapes.h"

thread_local Announced per_thread("per thread");

std::string Shape::name() const { throw Refusal(Registry<int>::entry.text + std::to_string(next_number())); }

double Shape::sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = identity;
  while (count--) {
    total += va_arg(list, int);
    total *= va_arg(list, double);
  }
  va_end(list);
  return total;
}

Large Shape::blend(Large a, int shift, Large b) {
  for (int i = 0; i < 6; ++i) a.parts[i] += b.parts[(i + shift) % 6] * identity;
  return a;
}

Named *make_shape() { return new Shape; }

#ifdef __x86_64__
#define REQUIRED [[clang::musttail]]
#else
#define REQUIRED
#endif

// The objects change places on the stack.
long swaps(long count, Large a, Large b) {
  if (count == 0) return a.parts[0] * 100 + b.parts[5];
  a.parts[5] += count;
  REQUIRED return swaps(count - 1, b, a);
}
