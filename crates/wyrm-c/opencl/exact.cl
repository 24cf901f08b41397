// The functions on floats that have exact results, and the common functions.

WHOLE(floats) T fabs(T x) = __builtin_elementwise_abs;
WHOLE(floats) T ceil(T x) = __builtin_elementwise_ceil;
WHOLE(floats) T floor(T x) = __builtin_elementwise_floor;
WHOLE(floats) T trunc(T x) = __builtin_elementwise_trunc;
WHOLE(floats) T rint(T x) = __builtin_elementwise_roundeven;
WHOLE(floats) T copysign(T x, T y) = __builtin_elementwise_copysign;
WHOLE(floats) T fmin(T x, T y) = __builtin_elementwise_min;
WHOLE(floats) T fmax(T x, T y) = __builtin_elementwise_max;
WHOLE(floats) T fma(T x, T y, T z) = __builtin_elementwise_fma;
WHOLE(floats) T mad(T x, T y, T z) = __builtin_elementwise_fma;
WHOLE(floats) T sqrt(T x) = __builtin_elementwise_sqrt;

EACH(floats) T round(T x) { return trunc(x) + copysign((T)(fabs(x - trunc(x)) >= 0.5f), x); }
EACH(floats) T fdim(T x, T y) { return x <= y ? 0 : x - y; }
EACH(floats) T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
EACH(floats) T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
EACH(ints) float nan(T code) { return as_float(code | 0x7FC00000); }
EACH(longs) double nan(T code) { return as_double(code | 0x7FF8000000000000); }

EACH(floats) T modf(T x, TOut whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? 0 : x - trunc(x), x);
}

EACH(floats) T fract(T x, TOut whole) {
  T rest = x - floor(x);
  *whole = floor(x);
  return isinf(x) || x == 0 ? copysign(0, x) : rest == 1 ? PICK(0x1.fffffep-1f, 0x1.fffffffffffffp-1) : rest;
}

EACH(floats) T frexp(T x, intOut exponent) {
#ifdef __AMDGCN__
  *exponent = INTRINSIC(int, "amdgcn.frexp.exp", x);
  return INTRINSIC(T, "amdgcn.frexp.mant", x);
#else
  bool is_tiny = fabs(x) < LEAST_NORMAL, is_plain = x != 0 & isfinite(x);
  U bits = TO_BITS(is_tiny ? x * 0x1p64f : x);
  int excess = (int)(bits >> FRACTION_BITS & 2 * BIAS + 1) - (BIAS - 1);
  *exponent = is_plain ? excess - (is_tiny ? 64 : 0) : 0;
  return is_plain ? FROM_BITS(bits - ((U)excess << FRACTION_BITS)) : x;
#endif
}

// ldexp, where x is near 1 and n is less than twice the range of exponents.
EACH(floats) T __scale(T x, int n) {
#ifdef __AMDGCN__
  return INTRINSIC(T, "ldexp", x, n);
#else
  return x * POWER_OF_TWO(n >> 1) * POWER_OF_TWO(n - (n >> 1));
#endif
}

EACH(floats) T ldexp(T x, int n) {
#ifdef __AMDGCN__
  return __scale(x, n);
#else
  int own;
  x = frexp(x, &own);
  return __scale(x, clamp(own + clamp(n, -4 * BIAS, 4 * BIAS), -3 * BIAS / 2, 3 * BIAS / 2));
#endif
}

EACH(floats) int ilogb(T x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? FP_ILOGB0 : isfinite(x) ? exponent - 1 : INT_MAX;
}

EACH(floats) T logb(T x) { return x == 0 ? -INFINITY : isfinite(x) ? (T)ilogb(x) : fabs(x); }

EACH(floats) T nextafter(T x, T y) {
  if (!islessgreater(x, y))
    return x == y ? y : x + y;
  return x == 0 ? copysign(FROM_BITS((U)1), y) : FROM_BITS(TO_BITS(x) + (x < y == x > 0 ? 1 : -1));
}

// |x| modulo |y| by long division, with digits small enough that each step is exact.
EACH(floats) T __modulo(T x, T y, uintOut low_quotient) {
  uint quotient = 0;
  int high, low;
  T rest = frexp(fabs(x), &high), divisor = frexp(fabs(y), &low), result = fabs(x);
  if (!isfinite(x) || !(divisor > 0)) {
    result = NAN;
  } else if (result >= fabs(y)) {
    T inverse = 1 / divisor;
    do {
      int step = min(high - low, PICK(16, 28));
      rest *= 1 << step, high -= step;
      T digit = rint(rest * inverse);
      rest = fma(-digit, divisor, rest);
      quotient = (quotient << step) + (uint)digit - (rest < 0);
      rest += rest < 0 ? divisor : 0;
    } while (high > low);
    result = ldexp(rest, low);
  }
  *low_quotient = quotient;
  return result;
}

EACH(floats) T fmod(T x, T y) { return copysign(__modulo(x, y, &(uint){0}), x); }
EACH(floats) T remainder(T x, T y) { return remquo(x, y, &(int){0}); }

EACH(floats) T remquo(T x, T y, intOut low_quotient) {
  uint quotient;
  T rest = __modulo(x, y, &quotient), other = fabs(y) - rest;
  if (rest > other || rest == other && quotient % 2)
    rest = -other, quotient++;
  *low_quotient = signbit(x) == signbit(y) ? quotient % 128 : -(quotient % 128);
  return signbit(x) ? -rest : rest;
}

WHOLE(floats) T degrees(T x) { return x * (S)(180 / M_PI); }
WHOLE(floats) T radians(T x) { return x * (S)(M_PI / 180); }
WHOLE(floats) T mix(T x, T y, T share) { return fma(y - x, share, x); }
EACH(floats) T step(T edge, T x) { return x < edge ? 0.0f : 1.0f; }
EACH(floats) T sign(T x) { return isnan(x) ? 0 : copysign((T)(x != 0), x); }

EACH(floats) T smoothstep(T low, T high, T x) {
  T t = clamp((x - low) / (high - low), 0, 1);
  return t * t * fma(t, -2, 3);
}
