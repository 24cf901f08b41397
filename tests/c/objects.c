// Bit-fields, aggregates and the wider arithmetic types.
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <string.h>

struct bits { int small : 3; unsigned middle : 9; _Bool flag : 1; long wide : 40; };
struct __attribute__((packed)) straddle { char c : 3; unsigned long x : 64; };
struct three { char a, b, c; };
typedef int lanes __attribute__((vector_size(16)));

static struct three rotate(struct three t) { return (struct three){t.b, t.c, t.a}; }
static int overwrite(struct three *t) { return t->a = 9; }
static long first_of(struct three t, int) { return t.a; }
static _BitInt(100) twice(_BitInt(100) x) { return x * 2; }
static int old_style(c, f) char c; float f; { return c + (int)f; }

int main(void) {
  volatile int one = 1;
  struct bits b = {.middle = 511, .wide = -2};
  assert((b.small = 5) == -3 && b.middle++ == 511 && b.middle == 0 && (b.flag += 2) == 1);
  assert(b.wide == -2);
  struct straddle s = {-1, ~0ul - one};
  assert(++s.x == ~0ul && s.c == -1);

  struct three t = {1, 2, 3};
  struct three copy, source = t;
  assert(first_of(copy = source, overwrite(&source)) == copy.a);
  t = rotate(t);
  assert(t.a == 2 && t.c == 1 && (one ? rotate(t) : t).a == 3);
  int table[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, [20] = 10}, sparse[300] = {[7] = one};
  char text[8] = "abc";
  assert(table[8 * one] == 9 && !table[10] && sparse[7] && !sparse[299] && !memcmp(text, "abc\0\0\0\0", 8));

  double complex z = __builtin_complex(1. * one, 2.);
  assert(z * z == -3 + 4 * I && z / z == 1 && ~z == 1 - 2 * I && 2 - z == 1 - 2 * I);
  assert(isinf(creal(__builtin_complex(INFINITY, NAN) * z)));
  _Complex int g = 3 + 4i;
  g *= g;
  assert(__real__ g == -7 && __imag__ g == 24);

  assert(twice((_BitInt(100))one << 90) >> 91 == 1 && (unsigned _BitInt(3))(7 + one) == 0);
  assert((_Float16)one / 4 == 0.25 && (long double)one / 3 != 1.0 / 3);
  assert((unsigned __int128)one << 100 > ~0ul && old_style(1, 2.5) == 3);

  __fp16 half = 2048;
  assert(half + one == 2049 && sizeof +half == sizeof(float));

  lanes v = {one, 2, 3, 4};
  v[one] += 5;
  v = (v > 3) & v * 2;
  assert(v[0] == 0 && v[1] == 14 && v[3] == 8);

  signed char narrow;
  unsigned long word;
  assert(__builtin_add_overflow(127, one, &narrow) && narrow == -128);
  assert(__builtin_mul_overflow(-one, 1ul, &word) && !__builtin_sub_overflow(0ul, -one, &word));
}
