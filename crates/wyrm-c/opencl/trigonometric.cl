// The trigonometric functions and their inverses.

// Reduces a huge x with the bits of 2/pi that matter at its exponent (Payne and Hanek). The product
// is a fixed-point number of quarter turns, of which the earlier bits only add whole turns.
EACH(floats) T __reduce_huge(T x, intOut quadrant) {
  static constant ulong bits[] = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
  };
  int start = (TO_BITS(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62, word = start >> 6, shift = start & 63;
  ulong mantissa = TO_BITS(x) & ((U)1 << FRACTION_BITS) - 1 | (U)1 << FRACTION_BITS, window[3];
  window[0] = bits[word] << shift | bits[word + 1] >> 1 >> 63 - shift;
  window[1] = bits[word + 1] << shift | bits[word + 2] >> 1 >> 63 - shift;
  window[2] = PICK(0, bits[word + 2] << shift | bits[word + 3] >> 1 >> 63 - shift);
  ulong carried = mul_hi(mantissa, window[2]), low = mantissa * window[1] + carried;
  ulong high = mantissa * window[0] + mul_hi(mantissa, window[1]) + (low < carried);
  *quadrant = high + (1ul << 61) >> 62;

  // What is left, as two signed words that count units of 2^-62 and 2^-126.
  long first = ((long)(high << 2) >> 2) + (low >> 63), second = low;
  T rough = first, rest = fma((T)second, 0x1p-64f, (T)(first - (long)rough));
  return fma(rough, HIGH(PI_2), fma(rough, LOW(PI_2), rest * HIGH(PI_2))) * 0x1p-62f;
}

// Splits |x| into quadrant * pi/2 + result. Three terms of pi/2 serve all but huge angles.
EACH(floats) T __reduce(T x, intOut quadrant) {
  x = fabs(x);
  if (x > PICK(0x1p16f, 0x1p30) && x < INFINITY)
    return __reduce_huge(x, quadrant);
  T n = __nearest(x, HIGH(2_PI), quadrant);
  return fma(n, PICK(1.7151245e-15f, 1.4973849048591698e-33), fma(n, -LOW(PI_2), fma(n, -HIGH(PI_2), x)));
}

// The same for |x| * pi, where all but the last product is exact.
EACH(floats) T __reduce_turns(T x, intOut quadrant) {
  x = fma(trunc(fabs(x) * 0.5f), -2, fabs(x));
  T r = fma(__nearest(x, 2, quadrant), -0.5f, x);
  return fma(r, HIGH(PI), r * LOW(PI));
}

// The sine of quadrant * pi/2 + r, where |r| <= pi/4.
EACH(floats) T __sine(T r, int quadrant) {
  T z = r * r;
  // (sin(r) / r - 1) / z and (cos(r) - 1) / z
  T sine = fma(r * z, POLYNOMIAL(z,
    (-0.16666664, 0.008332725, -0.00019582831),
    (-0.16666666666666666, 0.0083333333333307, -0.00019841269836385435, 2.7557315910939e-06,
     -2.505109230843131e-08, 1.5915309183057724e-10)), r);
  T cosine = fma(z, POLYNOMIAL(z,
    (-0.5, 0.04166665, -0.0013887536, 2.4457044e-05),
    (-0.5, 0.04166666666666663, -0.0013888888888879927, 2.4801587293040553e-05,
     -2.755731534181856e-07, 2.0875851505773203e-09, -1.1365942454032155e-11)), 1);
  T result = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? -result : result;
}

EACH(floats) T __tangent(T r, int quadrant) {
  T z = r * r;
  // (tan(r) / r - 1) / z
  T tangent = fma(r * z, POLYNOMIAL(z,
    (0.33333334, 0.13333215, 0.053997837, 0.021594848, 0.010053384, 0.0010410158, 0.0039279186),
    (0.3333333333333333, 0.13333333333332872, 0.05396825396879886, 0.021869488510772243,
     0.008863236147394975, 0.00359211901962712, 0.0014559199896344518, 0.0005894729241767153,
     0.0002416510639576795, 8.875096599509777e-05, 5.80987007991748e-05, -1.4513851290076419e-05,
     3.9700948576169527e-05, -2.001867903465106e-05, 8.889422742133067e-06)), r);
  return quadrant & 1 ? __divide(-1, tangent) : tangent;
}

// Gives an odd function of |x| its value at x.
EACH(floats) T __odd(T x, T result) { return signbit(x) ? -result : result; }

EACH(floats) T sincos(T x, TOut cosine) {
  int quadrant;
  T r = __reduce(x, &quadrant);
  *cosine = __sine(r, quadrant + 1);
  return __odd(x, __sine(r, quadrant));
}

EACH(floats) T sin(T x) { return sincos(x, &(T){0}); }

EACH(floats) T cos(T x) {
  sincos(x, &x);
  return x;
}

EACH(floats) T tan(T x) {
  int quadrant;
  T r = __reduce(x, &quadrant);
  return __odd(x, __tangent(r, quadrant));
}

// Adding zero makes a negative zero positive, as the standard wants these.
EACH(floats) T sinpi(T x) {
  int quadrant;
  T r = __reduce_turns(x, &quadrant);
  return __odd(x, __sine(r, quadrant) + 0);
}

EACH(floats) T cospi(T x) {
  int quadrant;
  T r = __reduce_turns(x, &quadrant);
  return __sine(r, quadrant + 1) + 0;
}

EACH(floats) T tanpi(T x) {
  int quadrant;
  T r = __reduce_turns(x, &quadrant), exact = quadrant & 1 ? INFINITY : 0;
  return __odd(x, r != 0 ? __tangent(r, quadrant) : quadrant & 2 ? -exact : exact);
}

EACH(float) T half_sin(T x) { return sin(x); }
EACH(float) T half_cos(T x) { return cos(x); }
EACH(float) T half_tan(T x) { return tan(x); }

// The arcsine of |x| if that is at most 1/2, and else half of its arccosine.
EACH(floats) T __arcsine(T x) {
  T a = fabs(x), z = a <= 0.5f ? a * a : fma(a, -0.5f, 0.5f), s = a <= 0.5f ? a : __root(z);
  // (asin(s) / s - 1) / z for z <= 1/4
  return fma(s * z, POLYNOMIAL(z,
    (0.16666666, 0.07500094, 0.044599403, 0.031100662, 0.017149238, 0.033690847),
    (0.16666666666666669, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
     0.02237217294214989, 0.017352392720869945, 0.013971212973553311, 0.011479177415181617,
     0.0103228143502052, 0.005457506718563782, 0.01740087944288715, -0.014851887071528912,
     0.028757851367602328)), s);
}

EACH(floats) T asin(T x) {
  T part = __arcsine(x);
  return copysign(fabs(x) <= 0.5f ? part : HIGH(PI_2) + fma(part, -2, LOW(PI_2)), x);
}

EACH(floats) T acos(T x) {
  T part = __arcsine(x);
  return fabs(x) <= 0.5f ? HIGH(PI_2) + (LOW(PI_2) - copysign(part, x)) : x > 0 ? 2 * part : HIGH(PI) + fma(part, -2, LOW(PI));
}

// The arctangent of a t from 0 to 1, or of its reciprocal.
EACH(floats) T __arctangent(T t, int is_inverted) {
  T z = t * t;
  // (atan(t) / t - 1) / z
  T angle = fma(t * z, POLYNOMIAL(z,
    (-0.3333333, 0.1999974, -0.14278568, 0.110337645, -0.0865688, 0.06250169, -0.03587154,
     0.013507771, -0.0023869972),
    (-0.3333333333333333, 0.1999999999999753, -0.14285714285384132, 0.11111111093490827,
     -0.09090908590891934, 0.07692298971033217, -0.066665646992891, 0.05881506877793633,
     -0.05257973334284003, 0.04737749579527394, -0.04260356632600597, 0.03749486812533011,
     -0.03127718906695966, 0.023696731580002028, -0.015535152475368989, 0.008368931178417298,
     -0.0034958859738989695, 0.0010496035084905863, -0.00019996189377762772, 1.8061954618470585e-05)), t);
  return is_inverted ? HIGH(PI_2) + (LOW(PI_2) - angle) : angle;
}

EACH(floats) T atan(T x) { return copysign(__arctangent(fabs(x) > 1 ? 1 / fabs(x) : fabs(x), fabs(x) > 1), x); }

EACH(floats) T atan2(T y, T x) {
  T large = fmax(fabs(x), fabs(y)), small = fmin(fabs(x), fabs(y));
  T angle = __arctangent(large == small ? large != 0 : small / large, fabs(y) > fabs(x));
  return isunordered(x, y) ? NAN : copysign(signbit(x) ? HIGH(PI) + (LOW(PI) - angle) : angle, y);
}

// Dividing by T's own pi makes right angles exact.
EACH(floats) T __in_half_turns(T angle) { return copysign(__divide(angle, HIGH(PI)), angle); }
EACH(floats) T asinpi(T x) { return __in_half_turns(asin(x)); }
EACH(floats) T acospi(T x) { return __in_half_turns(acos(x)); }
EACH(floats) T atanpi(T x) { return __in_half_turns(atan(x)); }
EACH(floats) T atan2pi(T y, T x) { return __in_half_turns(atan2(y, x)); }
