/* Floats without a floating-point unit. Debian has no library for that ABI, so with -DLIBRARY this
   is one: it follows the same ABI, on a processor that has the unit. */
struct pair { float x; double y; };
double mix(int count, struct pair pair, float last);

#ifdef LIBRARY
#define ARITHMETIC(T, s) \
  T __add##s##3(T a, T b) { return a + b; } \
  T __sub##s##3(T a, T b) { return a - b; } \
  T __mul##s##3(T a, T b) { return a * b; } \
  T __div##s##3(T a, T b) { return a / b; } \
  int __eq##s##2(T a, T b) { return a != b; } \
  int __lt##s##2(T a, T b) { return a < b ? -1 : 1; } \
  int __le##s##2(T a, T b) { return !(a <= b); } \
  int __gt##s##2(T a, T b) { return a > b; } \
  int __ge##s##2(T a, T b) { return a >= b ? 0 : -1; } \
  int __unord##s##2(T a, T b) { return __builtin_isunordered(a, b); } \
  long __fix##s##di(T a) { return a; } \
  unsigned long __fixuns##s##di(T a) { return a; } \
  T __floatdi##s(long a) { return a; } \
  T __floatundi##s(unsigned long a) { return a; }
ARITHMETIC(float, sf)
ARITHMETIC(double, df)
double __extendsfdf2(float a) { return a; }
float __truncdfsf2(double a) { return a; }
double roundeven(double a) { return __builtin_roundeven(a); }
double mix(int count, struct pair pair, float last) { return count * pair.x - pair.y / last; }
#else
volatile float single = 2.5f;
volatile double twice = -7.5, nan = __builtin_nan("");
volatile unsigned long large = -2048;

static int failures(void) {
  double sum = 0;
  for (int i = 0; i < single; i++) sum += i & 1 ? twice : single;
  return (sum != -2.5) + (single * single - 1 != 5.25f) + (twice / single != -3) +
         ((int)twice != -7) + ((unsigned long)(double)large != large) + ((float)twice >= single) +
         (__builtin_fabs(twice) <= 7) + (-twice < __builtin_copysign(1, twice)) + (nan == nan) +
         (nan < 1) + (nan >= 1) + !__builtin_isnan(nan) + (__builtin_roundeven(twice) != -8) +
         (mix(2, (struct pair){single, twice}, single) != 8);
}

void _start(void) {
  register long status __asm__("a0") = failures(), exit __asm__("a7") = 93;
  __asm__ volatile("ecall" : : "r"(status), "r"(exit));
}
#endif
