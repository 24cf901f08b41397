// The conversions that are more than a cast. The second parameter only says what D is.

EACH(integers, integers) D __convert(T x, D example, int rounding, int saturates) {
  if (x < 0)
    return IS_SIGNED(D) ? max((long)x, (long)LEAST(D)) : 0;
  return (ulong)x > (ulong)GREATEST(D) ? GREATEST(D) : (D)x;
}

EACH(floats, integers) D __convert(T x, D example, int rounding, int saturates) {
  x = rounding == TO_NEAREST ? rint(x) : rounding == UPWARD ? ceil(x) : rounding == DOWNWARD ? floor(x) : x;
  if (!saturates)
    return x;
  // The greatest value may round up, and is then the first that is too large.
  return x >= (T)GREATEST(D) ? GREATEST(D) : x <= (T)LEAST(D) ? LEAST(D) : isnan(x) ? 0 : (D)x;
}

// Rounds to the nearest, and then steps to the neighbour if that went the wrong way.
EACH(numbers, fractions) D __convert(T x, D example, int rounding, int saturates) {
  union {
    D value;
    DU bits;
  } result = {x};
  bool is_larger, is_smaller;
  if ((T)0.5f) {
    is_larger = result.value > x, is_smaller = result.value < x;
  } else {
    bool is_beyond = result.value >= (GREATEST(T) / 2 + 1) * 2.0f, is_below = result.value == -INFINITY;
    is_larger = is_beyond || !is_below && (T)result.value > x;
    is_smaller = is_below || !is_beyond && (T)result.value < x;
  }
  if (rounding == TOWARD_ZERO)
    rounding = x < 0 ? UPWARD : DOWNWARD;
  if (rounding == UPWARD && is_smaller || rounding == DOWNWARD && is_larger)
    result.bits += (rounding == UPWARD) == (x > 0) ? 1 : -1;
  return result.value;
}
