// The error function and the gamma function.

EACH(floats) T erfc(T x) {
  T a = __limit(fabs(x), PICK(10.5f, 27.5)), centre = PICK(2, 4), t = __divide(a - centre, a + centre);
  // (1 + 2 a) e^(a^2) erfc(a), which varies little.
  T smooth = POLYNOMIAL(t,
    (1.2769784, -0.09276398, -0.16603047, 0.16405562, -0.054213222, -0.008063874, 0.00865847,
     0.0013300446, -0.0012554139, -0.0004200623),
    (1.2329951186255526, -0.1396211168405626, 0.015379652102606335, 0.06809705425470826,
     -0.10103906603558883, 0.09373283499780011, -0.06633036582719405, 0.03716751554495891,
     -0.016197733896081708, 0.0050319699333652435, -0.000757774311953688, -0.00019925661348791846,
     0.00015062572040252812, -2.4398824898573882e-05, -1.1232269801279568e-05,
     5.707145040289054e-06, 3.103102566197293e-07, -8.189831956867985e-07, 5.845493461944841e-08,
     1.0181275012136232e-07, -9.297814102078907e-09, -8.85115922344989e-09));
  // The shift keeps the product normal until its last rounding.
  T tail = __divide(smooth, fma(a, 2, 1)) * __exp(__multiply((Pair)(-a, 0), (Pair)(a, 0)), 32) * 0x1p-32f;
  return x < 0 ? 2 - tail : tail;
}

EACH(floats) T erf(T x) {
  if (fabs(x) > 1)
    return copysign(1 - erfc(fabs(x)), x);
  T z = x * x;
  // erf(x) / x - 1
  return fma(x, POLYNOMIAL(z,
    (0.12837917, -0.37612626, 0.11283594, -0.026854211, 0.0051890872, -0.00080168643, 7.875875e-05),
    (0.12837916709551256, -0.37612638903183543, 0.11283791670945006, -0.02686617064323777,
     0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707, -1.4924736907419654e-05,
     1.6447424703317288e-06, -1.620848380187118e-07, 1.3720064546775592e-08, -7.795898826998504e-10)), x);
}

// ln |gamma(x)| as a pair, for an x of moderate size that is not a pole. Stirling's series serves
// from 10 up, the recurrence leads there, and reflection leads to positive numbers.
EACH(floats) Pair __log_gamma(T x) {
  Pair y = __exact_sum(x < 0, fabs(x)), product = (Pair)(1, 0);
  // The first factor may be denormal, so it gets a logarithm of its own.
  Pair lost = __precise_log(y);
  for (y = __add(y, (Pair)(1, 0)); y.x < 10; y = __add(y, (Pair)(1, 0)))
    product = __multiply(product, y);
  lost = __add(lost, __precise_log(product));
  T inverse = __divide(1, y.x), z = inverse * inverse;
  T series = inverse * POLYNOMIAL(z, (1.0 / 12, -1.0 / 360, 1.0 / 1260),
    (1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156, -3617.0 / 122400));
  Pair sum = __add(__multiply(__add(y, (Pair)(-0.5f, 0)), __precise_log(y)), -y);
  sum = __add(__add(sum, -lost), __add(BOTH(LN_ROOT_2PI), (Pair)(series, 0)));
  if (x > 0)
    return sum;
  T sine = x > -0x1p-30f ? -x : __in_half_turns(fabs(sinpi(x)));
  return -__add(sum, __precise_log((Pair)(sine, 0)));
}

EACH(floats) T tgamma(T x) {
  if (x == 0 || !(x < 200))
    return x == 0 ? copysign(INFINITY, x) : x * INFINITY;
  if (x < 0 && x == trunc(x))
    return NAN;
  return copysign(__exp(__log_gamma(x), 0), x < 0 ? sinpi(x) : 1);
}

EACH(floats) T lgamma_r(T x, intOut sign) {
  bool is_pole = x <= 0 && x == trunc(x);
  *sign = is_pole ? 0 : x < 0 && sinpi(x) < 0 ? -1 : 1;
  if (is_pole || !(x < 0x1p60f))
    return is_pole ? INFINITY : x * (log(x) - 1);
  return x == 1 || x == 2 ? 0 : __log_gamma(x).x;
}

EACH(floats) T lgamma(T x) { return lgamma_r(x, &(int){0}); }
