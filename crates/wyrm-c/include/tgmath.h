/* Mathematical functions that follow the types of their arguments. */

#ifndef __WYRM_TGMATH_H
#define __WYRM_TGMATH_H

#include <complex.h>
#include <math.h>

/* A value of the type that an argument counts as: an integer counts as a double. */
#define __wyrm_kind(x) \
  _Generic((x), float: 0.f, long double: 0.L, float _Complex: (float _Complex)0, \
           double _Complex: (double _Complex)0, long double _Complex: (long double _Complex)0, \
           default: 0.)
#define __wyrm_kinds(x, y) (__wyrm_kind(x) + __wyrm_kind(y))

/* The variant of a function for such a value. */
#define __wyrm_real(name, kind) _Generic(kind, float: name##f, double: name, long double: name##l)
#define __wyrm_complex(name, kind) __wyrm_real(name, __real__ (kind))
#define __wyrm_either(name, other, kind) \
  _Generic(kind, float: name##f, double: name, long double: name##l, float _Complex: other##f, \
           double _Complex: other, long double _Complex: other##l)

#define acos(x) __wyrm_either(acos, cacos, __wyrm_kind(x))(x)
#define asin(x) __wyrm_either(asin, casin, __wyrm_kind(x))(x)
#define atan(x) __wyrm_either(atan, catan, __wyrm_kind(x))(x)
#define acosh(x) __wyrm_either(acosh, cacosh, __wyrm_kind(x))(x)
#define asinh(x) __wyrm_either(asinh, casinh, __wyrm_kind(x))(x)
#define atanh(x) __wyrm_either(atanh, catanh, __wyrm_kind(x))(x)
#define cos(x) __wyrm_either(cos, ccos, __wyrm_kind(x))(x)
#define sin(x) __wyrm_either(sin, csin, __wyrm_kind(x))(x)
#define tan(x) __wyrm_either(tan, ctan, __wyrm_kind(x))(x)
#define cosh(x) __wyrm_either(cosh, ccosh, __wyrm_kind(x))(x)
#define sinh(x) __wyrm_either(sinh, csinh, __wyrm_kind(x))(x)
#define tanh(x) __wyrm_either(tanh, ctanh, __wyrm_kind(x))(x)
#define exp(x) __wyrm_either(exp, cexp, __wyrm_kind(x))(x)
#define log(x) __wyrm_either(log, clog, __wyrm_kind(x))(x)
#define sqrt(x) __wyrm_either(sqrt, csqrt, __wyrm_kind(x))(x)
#define fabs(x) __wyrm_either(fabs, cabs, __wyrm_kind(x))(x)
#define pow(x, y) __wyrm_either(pow, cpow, __wyrm_kinds(x, y))(x, y)

#define cbrt(x) __wyrm_real(cbrt, __wyrm_kind(x))(x)
#define ceil(x) __wyrm_real(ceil, __wyrm_kind(x))(x)
#define erf(x) __wyrm_real(erf, __wyrm_kind(x))(x)
#define erfc(x) __wyrm_real(erfc, __wyrm_kind(x))(x)
#define exp2(x) __wyrm_real(exp2, __wyrm_kind(x))(x)
#define expm1(x) __wyrm_real(expm1, __wyrm_kind(x))(x)
#define floor(x) __wyrm_real(floor, __wyrm_kind(x))(x)
#define ilogb(x) __wyrm_real(ilogb, __wyrm_kind(x))(x)
#define lgamma(x) __wyrm_real(lgamma, __wyrm_kind(x))(x)
#define llrint(x) __wyrm_real(llrint, __wyrm_kind(x))(x)
#define llround(x) __wyrm_real(llround, __wyrm_kind(x))(x)
#define log10(x) __wyrm_real(log10, __wyrm_kind(x))(x)
#define log1p(x) __wyrm_real(log1p, __wyrm_kind(x))(x)
#define log2(x) __wyrm_real(log2, __wyrm_kind(x))(x)
#define logb(x) __wyrm_real(logb, __wyrm_kind(x))(x)
#define lrint(x) __wyrm_real(lrint, __wyrm_kind(x))(x)
#define lround(x) __wyrm_real(lround, __wyrm_kind(x))(x)
#define nearbyint(x) __wyrm_real(nearbyint, __wyrm_kind(x))(x)
#define rint(x) __wyrm_real(rint, __wyrm_kind(x))(x)
#define round(x) __wyrm_real(round, __wyrm_kind(x))(x)
#define tgamma(x) __wyrm_real(tgamma, __wyrm_kind(x))(x)
#define trunc(x) __wyrm_real(trunc, __wyrm_kind(x))(x)
#define frexp(x, y) __wyrm_real(frexp, __wyrm_kind(x))(x, y)
#define ldexp(x, y) __wyrm_real(ldexp, __wyrm_kind(x))(x, y)
#define nexttoward(x, y) __wyrm_real(nexttoward, __wyrm_kind(x))(x, y)
#define scalbn(x, y) __wyrm_real(scalbn, __wyrm_kind(x))(x, y)
#define scalbln(x, y) __wyrm_real(scalbln, __wyrm_kind(x))(x, y)
#define atan2(x, y) __wyrm_real(atan2, __wyrm_kinds(x, y))(x, y)
#define copysign(x, y) __wyrm_real(copysign, __wyrm_kinds(x, y))(x, y)
#define fdim(x, y) __wyrm_real(fdim, __wyrm_kinds(x, y))(x, y)
#define fmax(x, y) __wyrm_real(fmax, __wyrm_kinds(x, y))(x, y)
#define fmin(x, y) __wyrm_real(fmin, __wyrm_kinds(x, y))(x, y)
#define fmod(x, y) __wyrm_real(fmod, __wyrm_kinds(x, y))(x, y)
#define hypot(x, y) __wyrm_real(hypot, __wyrm_kinds(x, y))(x, y)
#define nextafter(x, y) __wyrm_real(nextafter, __wyrm_kinds(x, y))(x, y)
#define remainder(x, y) __wyrm_real(remainder, __wyrm_kinds(x, y))(x, y)
#define remquo(x, y, z) __wyrm_real(remquo, __wyrm_kinds(x, y))(x, y, z)
#define fma(x, y, z) __wyrm_real(fma, __wyrm_kinds(x, y) + __wyrm_kind(z))(x, y, z)

#define carg(x) __wyrm_complex(carg, __wyrm_kind(x))(x)
#define cimag(x) __wyrm_complex(cimag, __wyrm_kind(x))(x)
#define conj(x) __wyrm_complex(conj, __wyrm_kind(x))(x)
#define cproj(x) __wyrm_complex(cproj, __wyrm_kind(x))(x)
#define creal(x) __wyrm_complex(creal, __wyrm_kind(x))(x)

#endif
