// The relational, geometric and shuffle functions.

EACH(floats) Truth isequal(T x, T y) { return x == y; }
EACH(floats) Truth isnotequal(T x, T y) { return x != y; }
EACH(floats) Truth isgreater(T x, T y) { return x > y; }
EACH(floats) Truth isgreaterequal(T x, T y) { return x >= y; }
EACH(floats) Truth isless(T x, T y) { return x < y; }
EACH(floats) Truth islessequal(T x, T y) { return x <= y; }
EACH(floats) Truth islessgreater(T x, T y) { return __builtin_islessgreater(x, y); }
EACH(floats) Truth isordered(T x, T y) { return !__builtin_isunordered(x, y); }
EACH(floats) Truth isunordered(T x, T y) { return __builtin_isunordered(x, y); }
EACH(floats) Truth isfinite(T x) { return fabs(x) < INFINITY; }
EACH(floats) Truth isinf(T x) { return fabs(x) == INFINITY; }
EACH(floats) Truth isnan(T x) { return x != x; }
EACH(floats) Truth isnormal(T x) { return isfinite(x) & fabs(x) >= LEAST_NORMAL; }
EACH(floats) Truth signbit(T x) { return TO_BITS(x) >> (BITS - 1); }

WHOLE(integers) int any(T x) {
#if LANES > 1
  return (B){__builtin_reduce_or(x)}.x < 0;
#else
  return (B)x < 0;
#endif
}

WHOLE(integers) int all(T x) { return !any((T)~x); }

// For a vector the top bit of each lane decides, as it does for the operator.
WHOLE(numbers, integers) T select(T x, T y, D condition) { return condition ? y : x; }
EACH(integers) T bitselect(T x, T y, T mask) { return x & ~mask | y & mask; }
EACH(floats) T bitselect(T x, T y, T mask) { return FROM_BITS(bitselect(TO_BITS(x), TO_BITS(y), TO_BITS(mask))); }

WHOLE(numbers, integers) R shuffle(T x, D mask) { return shuffle2(x, x, mask); }

WHOLE(numbers, integers) R shuffle2(T x, T y, D mask) {
  R result;
  for (int i = 0; i < D_LANES; i++)
    result[i] = (mask[i] & LANES ? y : x)[mask[i] % LANES];
  return result;
}

WHOLE(floats) S dot(T a, T b) {
#if LANES == 1
  return a * b;
#elif LANES == 2
  return fma(a.y, b.y, a.x * b.x);
#elif LANES == 3
  return fma(a.z, b.z, dot(a.xy, b.xy));
#elif LANES == 4
  return fma(a.w, b.w, dot(a.xyz, b.xyz));
#else
  return dot(a.lo, b.lo) + dot(a.hi, b.hi);
#endif
}

WHOLE(floats) T cross(T a, T b) {
  T result = 0;
  result.xyz = fma(a.yzx, b.zxy, -a.zxy * b.yzx);
  return result;
}

// A power of two that keeps the sum of the squares of a vector in range.
EACH(floats) T __rescaling(T squares) {
  return squares < PICK(0x1p-100f, 0x1p-960) ? PICK(0x1p100f, 0x1p600) : isinf(squares) ? PICK(0x1p-66f, 0x1p-514) : 1;
}

WHOLE(floats) S length(T v) {
  S squares = dot(v, v), factor = __rescaling(squares);
  return factor == 1 ? sqrt(squares) : sqrt(dot(v * factor, v * factor)) / factor;
}

WHOLE(floats) T normalize(T v) {
  S squares = dot(v, v), factor = __rescaling(squares);
  if (factor != 1) {
    v *= factor;
    if (isinf(dot(v, v)))
      v = copysign(isinf(v) ? (T)1 : (T)0, v);
    squares = dot(v, v);
    if (squares == 0)
      return v;
  }
  return v * rsqrt(squares);
}

WHOLE(floats) S distance(T a, T b) { return length(a - b); }
WHOLE(float) S fast_length(T v) { return native_sqrt(dot(v, v)); }
WHOLE(float) S fast_distance(T a, T b) { return fast_length(a - b); }
WHOLE(float) T fast_normalize(T v) { return dot(v, v) < FLT_MIN ? v : v * native_rsqrt(dot(v, v)); }
