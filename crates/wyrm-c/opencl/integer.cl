// The integer functions.

EACH(integers) U abs(T x) { return x < 0 ? -(U)x : x; }
EACH(integers) U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }
WHOLE(integers) T add_sat(T x, T y) = __builtin_elementwise_add_sat;
WHOLE(integers) T sub_sat(T x, T y) = __builtin_elementwise_sub_sat;
WHOLE(numbers) T min(T x, T y) = __builtin_elementwise_min;
WHOLE(numbers) T max(T x, T y) = __builtin_elementwise_max;
WHOLE(numbers) T clamp(T x, T low, T high) { return min(max(x, low), high); }
WHOLE(integers) T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
WHOLE(integers) T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
WHOLE(integers) T popcount(T x) = __builtin_elementwise_popcount;
EACH(integers) T clz(T x) { return INTRINSIC(T, "ctlz", x, false); }
EACH(integers) T ctz(T x) { return INTRINSIC(T, "cttz", x, false); }
WHOLE(integers) T rotate(T x, T amount) { return INTRINSIC(T, "fshl", x, x, amount); }
EACH(narrow, integers) W upsample(T high, D low) { return (ulong)high << BITS | (U)low; }

// Operands beyond 24 bits give any result, so the whole product serves.
EACH(ints) T mul24(T x, T y) { return (U)x * y; }
EACH(ints) T mad24(T x, T y, T z) { return (U)x * y + z; }

EACH(narrow) T mul_hi(T x, T y) { return (W)x * y >> BITS; }

EACH(longs) T mul_hi(T x, T y) {
  ulong x0 = (uint)x, x1 = (U)x >> 32, y0 = (uint)y, y1 = (U)y >> 32;
  ulong first = x1 * y0 + (x0 * y0 >> 32), second = x0 * y1 + (uint)first;
  ulong high = x1 * y1 + (first >> 32) + (second >> 32);
  return high - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

EACH(integers) T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }
EACH(narrow) T mad_sat(T x, T y, T z) { return clamp((W)((W)x * y + z), (W)LEAST(T), (W)GREATEST(T)); }

EACH(longs) T mad_sat(T x, T y, T z) {
  U low = (U)x * y + z;
  T high = mul_hi(x, y) + (low < (U)z) - (z < 0);
  return high == -((T)low < 0) ? low : high < 0 ? LEAST(T) : GREATEST(T);
}
