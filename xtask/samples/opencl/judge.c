// usage: judge NAME FILE
// Prints the worst error among the items that a kernel of math.cl has left, and fails if it is over
// the limit. The reference has 64 bits of precision.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef long double real;

enum { is_single = sizeof(T) == 4 };

static real sin_pi(real x) {
  real rest = remainderl(x, 1), sine = sinl(M_PIl * rest);
  return rest == 0 ? copysignl(0, x) : fmodl(x - rest, 2) ? -sine : sine;
}

static real cos_pi(real x) { return sin_pi(0.5L - fabsl(remainderl(x, 2))) + 0; }

static real root_n(real x, int n) {
  real root = powl(fabsl(x), 1.0L / n);
  return n % 2 ? copysignl(root, x) : n == 0 || x < 0 ? NAN : root;
}

static double ulps(T found, real exact) {
  int digits = is_single ? 24 : 53, least = is_single ? -126 : -1022, greatest = is_single ? 127 : 1023;
  if (isnan(exact) || isnan(found))
    return isnan(exact) && isnan(found) ? 0 : INFINITY;
  if (exact == 0 || isinf(exact))
    return found == exact && !signbit(found) == !signbit(exact) ? 0 : INFINITY;
  // An infinity stands for the power of two after the greatest number.
  real end = ldexpl(1, greatest + 1), a = fmaxl(-end, fminl(found, end)), b = fmaxl(-end, fminl(exact, end));
  return ldexpl(fabsl(a - b), digits - 1 - fmin(fmax(ilogbl(b), least), greatest));
}

int main(int count, char **words) {
  FILE *file = fopen(words[2], "rb");
  T item[4], culprit[4] = {0};
  double worst = -1, allowed = 0;
  while (fread(item, sizeof item, 1, file)) {
    real x = item[0], y = item[1], exact = NAN, out;
    int n = item[2], number;
#define F(name, call, reference, limit) \
  if (!strcmp(words[1], #name))         \
    exact = reference, allowed = limit;
#include "math.h"
    if (ulps(item[3], exact) > worst)
      worst = ulps(item[3], exact), memcpy(culprit, item, sizeof item);
  }
  printf("%.2f", worst);
  if (worst >= 0 && worst <= allowed)
    return 0;
  fprintf(stderr, "%s errs by %g ulp: x = %.17g, y = %.17g and n = %g give %.17g\n", words[1], worst,
          culprit[0], culprit[1], culprit[2], culprit[3]);
  return 1;
}
