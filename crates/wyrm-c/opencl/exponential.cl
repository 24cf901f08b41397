// Roots, exponentials, logarithms, powers and the hyperbolic functions.

// A quotient and a root that are all but correctly rounded, for operands of moderate size.
EACH(double) T __divide(T x, T y) { return x / y; }
EACH(double) T __root(T x) { return sqrt(x); }

EACH(float) T __divide(T x, T y) {
  T inverse = native_recip(y), quotient = x * inverse;
  return fma(fma(-quotient, y, x), inverse, quotient);
}

EACH(float) T __root(T x) {
  T inverse = native_rsqrt(x), root = x * inverse;
  return x == 0 ? x : fma(fma(-root, root, x), inverse * 0.5f, root);
}

// Arithmetic to twice the precision, on pairs.
EACH(floats) Pair __exact_sum(T x, T y) {
  T sum = x + y, part = sum - x;
  return (Pair)(sum, (x - (sum - part)) + (y - part));
}

WHOLE(floats) T __add(T a, T b) {
  T sum = __exact_sum(a.x, b.x);
  S rest = sum.y + (a.y + b.y), high = sum.x + rest;
  return (T)(high, rest - (high - sum.x));
}

WHOLE(floats) T __multiply(T a, T b) {
  S high = a.x * b.x;
  return (T)(high, fma(a.x, b.y, fma(a.y, b.x, fma(a.x, b.x, -high))));
}

EACH(double) T rsqrt(T x) { return 1 / sqrt(x); }

EACH(float) T rsqrt(T x) {
#ifdef __NVPTX__
  return native_rsqrt(x);
#else
  bool is_tiny = x < FLT_MIN;
  return native_rsqrt(x * (is_tiny ? 0x1p24f : 1)) * (is_tiny ? 0x1p12f : 1);
#endif
}

EACH(floats) T cbrt(T x) {
  int exponent;
  T m = frexp(fabs(x), &exponent);
  int third = (uint)(exponent + 1200) / 3 - 400;
  m *= 1 << (exponent - 3 * third);
  T root = native_exp2(native_log2((float)m) * (float)(1.0 / 3));
  for (int step = 0; step < PICK(1, 2); step++) {
    T square = root * root, excess = fma(fma(root, root, -square), root, fma(square, root, -m));
    root = fma(-excess, PICK(native_recip(3 * square), 1 / (3 * square)), root);
  }
  return x != 0 & isfinite(x) ? copysign(__scale(root, third), x) : x;
}

EACH(floats) T hypot(T x, T y) {
  int exponent;
  T large = frexp(fmax(fabs(x), fabs(y)), &exponent), small = ldexp(fmin(fabs(x), fabs(y)), -exponent);
  T result = __scale(__root(fma(large, large, small * small)), exponent);
  return isinf(x) | isinf(y) ? INFINITY : isunordered(x, y) ? NAN : result;
}

// x * y rounded to an integer of moderate size. Adding this constant leaves it in the low bits.
EACH(floats) T __nearest(T x, T y, intOut number) {
  T shifter = PICK(0x1.8p23f, 0x1.8p52), shifted = fma(x, y, shifter);
  *number = TO_BITS(shifted) - TO_BITS(shifter);
  return shifted - shifter;
}

// Unlike clamp, it keeps a NaN.
EACH(floats) T __limit(T x, T bound) { return fabs(x) > bound ? copysign(bound, x) : x; }

// Splits e^(high + low) into (1 + result) * 2^exponent.
EACH(floats) T __exp_parts(T high, T low, intOut exponent) {
  T x = __limit(high, PICK(110, 760)), n = __nearest(x, HIGH(LOG2E), exponent);
  T r = fma(n, -HIGH(LN2), x) + fma(n, -LOW(LN2), x == high ? low : 0);
  // (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2
  return fma(r * r, POLYNOMIAL(r,
    (0.5, 0.16666667, 0.041666668, 0.008333297, 0.0013888853, 0.00019900441, 2.4860745e-05),
    (0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333325544, 0.0013888888888883327,
     0.00019841269876864356, 2.4801587327007187e-05, 2.755725283351691e-06, 2.75572718102198e-07,
     2.5106274733573296e-08, 2.0915442297780116e-09)), r);
}

// e^(x.x + x.y) * 2^shift
WHOLE(floats) S __exp(T x, int shift) {
  int exponent;
  S fraction = __exp_parts(x.x, x.y, &exponent);
  return __scale(1 + fraction, exponent + shift);
}

// 2^(x * (high + low)) through the hardware, which is good to 2 ulp.
EACH(float) T __exp2_of_product(T x, T high, T low) {
  int exponent;
  T n = __nearest(x, high, &exponent);
  return __scale(native_exp2(fma(x, low, fma(x, high, -n))), exponent);
}

EACH(float) T exp(T x) { return __exp2_of_product(__limit(x, 110), HIGH(LOG2E), LOW(LOG2E)); }
EACH(float) T exp2(T x) { return __exp2_of_product(__limit(x, 160), 1, 0); }
EACH(float) T exp10(T x) { return __exp2_of_product(__limit(x, 48), HIGH(LOG2_10), LOW(LOG2_10)); }
EACH(double) T exp(T x) { return __exp((Pair)(x, 0), 0); }
EACH(double) T exp2(T x) { return __exp(__multiply((Pair)(x, 0), BOTH(LN2)), 0); }
EACH(double) T exp10(T x) { return __exp(__multiply((Pair)(x, 0), BOTH(LN10)), 0); }

EACH(floats) T expm1(T x) {
  int exponent;
  T fraction = __exp_parts(x, 0, &exponent);
  if (exponent > FRACTION_BITS + 2)
    return __scale(1 + fraction, exponent);
  T power = __scale((T)1, exponent);
  return copysign(fma(power, fraction, power - 1), x);
}

// Splits a positive x into result * 2^exponent, with the result between the roots of 1/2 and 2.
EACH(floats) T __near_one(T x, TOut exponent) {
  int n;
  T m = frexp(x, &n);
  bool is_low = m < HIGH(SQRT1_2);
  *exponent = n - is_low;
  return is_low ? 2 * m : m;
}

// (ln((1 + s) / (1 - s)) - 2 s - 2 s^3 / 3) / s^5, where z is s^2 and at most 0.03.
EACH(floats) T __log_tail(T z) {
  return POLYNOMIAL(z,
    (0.4, 0.28571534, 0.22204567, 0.19125734),
    (0.4, 0.28571428571429397, 0.22222222221636845, 0.18181818339697634, 0.15384594503809884,
     0.13334829573906745, 0.11705571895672462, 0.11730107861935815));
}

// The logarithm of x, given `result` for when x is positive and finite.
EACH(floats) T __log_or_edge(T x, T result) { return x > 0 & x < INFINITY ? result : x == 0 ? -INFINITY : x > 0 ? x : NAN; }

// The logarithm in the base where 2 and e have the logarithms `of_two` and `of_e`.
EACH(floats) T __log(T x, T of_two, T of_two_low, T of_e) {
#if defined __AMDGCN__ && BITS == 32
  // The hardware is good to 1 ulp, but takes a denormal for zero.
  bool is_tiny = x < FLT_MIN;
  T binary = native_log2(x * (is_tiny ? 0x1p32f : 1)) - (is_tiny ? 32 : 0);
  return of_two == 1 || !isfinite(binary) ? binary : fma(binary, of_two, binary * of_two_low);
#else
  T exponent, f = __near_one(x, &exponent) - 1, s = PICK(native_divide(f, 2 + f), f / (2 + f));
  T z = s * s, half_square = 0.5f * f * f, rest = z * fma(z, __log_tail(z), HIGH(TWO_THIRDS));
  T small = fma(fma(s, half_square + rest, -half_square), of_e, exponent * of_two_low);
  return __log_or_edge(x, fma(exponent, of_two, fma(f, of_e, small)));
#endif
}

EACH(floats) T log(T x) { return __log(x, HIGH(LN2), LOW(LN2), 1); }
EACH(floats) T log2(T x) { return __log(x, 1, 0, HIGH(LOG2E)); }
EACH(floats) T log10(T x) { return __log(x, HIGH(LOG10_2), LOW(LOG10_2), HIGH(LOG10E)); }

// The logarithm of a positive and finite pair, with about ten more bits than T has.
WHOLE(floats) T __precise_log(T x) {
  S exponent, m = __near_one(x.x, &exponent), sum = m + 1, inverse = PICK(native_recip(sum), 1 / sum);
  S ratio = (m - 1) * inverse, excess = fma(-ratio, m - (sum - 1), fma(-ratio, sum, m - 1));
  T s = (T)(ratio, excess * inverse), z = __multiply(s, s);
  T series = __multiply(__multiply(z, s), __add(BOTH(TWO_THIRDS), (T)(z.x * __log_tail(z.x), 0)));
  T whole = __multiply((T)(exponent, 0), BOTH(LN2));
  whole.y += x.y == 0 ? 0 : x.y / x.x;
  return __add(whole, __add(2 * s, series));
}

EACH(floats) T log1p(T x) {
  return fabs(x) < PICK(0x1p-25f, 0x1p-54) ? x : __log_or_edge(1 + x, __precise_log(__exact_sum(1, x)).x);
}

// x^y where x is not negative, for a y that is not zero.
EACH(floats) T __power(T x, T high, T low) {
  Pair logarithm = __precise_log((Pair)(x, 0));
  logarithm.x = __log_or_edge(x, logarithm.x);
  return __exp(__multiply(logarithm, (Pair)(high, low)), 0);
}

EACH(floats) T pow(T x, T y) {
  bool is_whole = y == trunc(y), is_odd = is_whole && 0.5f * y != trunc(0.5f * y);
  T magnitude = y == 0 || x == 1 || x == -1 && is_whole ? 1 : __power(fabs(x), y, 0);
  return x < 0 && isfinite(x) && !is_whole ? NAN : is_odd ? copysign(magnitude, x) : magnitude;
}

EACH(floats) T powr(T x, T y) { return x < 0 ? NAN : __power(fabs(x), y, 0); }

EACH(floats) T pown(T x, int n) {
  T magnitude = n == 0 ? 1 : __power(fabs(x), n, n - (long)(T)n);
  return n % 2 ? copysign(magnitude, x) : magnitude;
}

EACH(floats) T rootn(T x, int n) {
  T inverse = __divide(1, (T)n), magnitude = __power(fabs(x), inverse, fma(-inverse, n, 1) * inverse);
  return n % 2 ? copysign(magnitude, x) : n == 0 || x < 0 ? NAN : magnitude;
}

EACH(floats) T cosh(T x) {
  T rising = __exp((Pair)(fabs(x), 0), -1);
  return fabs(x) < 20 ? rising + __divide(0.25f, rising) : rising;
}

EACH(floats) T sinh(T x) {
  if (!(fabs(x) < 20))
    return copysign(__exp((Pair)(fabs(x), 0), -1), x);
  T t = expm1(fabs(x));
  return copysign(t < 1 ? fma(-0.5f * t, __divide(t, t + 1), t) : 0.5f * (t + __divide(t, t + 1)), x);
}

EACH(floats) T tanh(T x) {
  T t = expm1(2 * __limit(fabs(x), 20));
  return copysign(__divide(t, t + 2), x);
}

// Past this size, the root in asinh and acosh is x itself.
EACH(floats) T asinh(T x) {
  T a = fabs(x);
  return copysign(a > 0x1p28f ? log(a) + HIGH(LN2) : log1p(a + __divide(a * a, 1 + __root(fma(a, a, 1)))), x);
}

EACH(floats) T acosh(T x) {
  T t = x - 1;
  return t < 0 ? NAN : x > 0x1p28f ? log(x) + HIGH(LN2) : log1p(t + __root(fma(t, t, 2 * t)));
}

EACH(floats) T atanh(T x) {
  T a = fabs(x);
  return a > 1 ? NAN : copysign(a == 1 ? INFINITY : 0.5f * log1p(2 * fma(a, __divide(a, 1 - a), a)), x);
}

// These may have as few as ten good bits, but must take any argument.
EACH(float) T half_exp(T x) { return exp(x); }
EACH(float) T half_exp2(T x) { return exp2(x); }
EACH(float) T half_exp10(T x) { return exp10(x); }
EACH(float) T half_log(T x) { return log(x); }
EACH(float) T half_log2(T x) { return log2(x); }
EACH(float) T half_log10(T x) { return log10(x); }
EACH(float) T half_powr(T x, T y) { return powr(x, y); }
EACH(float) T half_divide(T x, T y) { return x / y; }
EACH(float) T half_recip(T x) { return 1 / x; }
EACH(float) T half_sqrt(T x) { return sqrt(x); }
EACH(float) T half_rsqrt(T x) { return rsqrt(x); }
