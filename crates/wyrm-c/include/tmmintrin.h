/* SSSE3: byte shuffles, signs, and integer sums across lanes. */

#ifndef __WYRM_TMMINTRIN_H
#define __WYRM_TMMINTRIN_H

#include <pmmintrin.h>

__WYRM_INLINE __m128i _mm_abs_epi8(__m128i __a) {
  return (__m128i)__builtin_elementwise_abs((__v16qs)__a);
}
__WYRM_INLINE __m128i _mm_sign_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psignb((__v16qi)__a, (__v16qi)__b);
}
__WYRM_INLINE __m128i _mm_abs_epi16(__m128i __a) {
  return (__m128i)__builtin_elementwise_abs((__v8hi)__a);
}
__WYRM_INLINE __m128i _mm_sign_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psignw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_abs_epi32(__m128i __a) {
  return (__m128i)__builtin_elementwise_abs((__v4si)__a);
}
__WYRM_INLINE __m128i _mm_sign_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psignd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_hadd_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phaddw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_hadd_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phaddd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_hadds_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phaddsw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_hsub_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phsubw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_hsub_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phsubd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_hsubs_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_phsubsw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_maddubs_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_pmaddubsw((__v16qi)__a, (__v16qi)__b);
}
__WYRM_INLINE __m128i _mm_mulhrs_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_pmulhrsw((__v8hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m128i _mm_shuffle_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_pshufb128((__v16qi)__a, (__v16qi)__b);
}

/* A shift of 16 or more brings zeros in, so the two sources are chosen to suit. */
#define __WYRM_ALIGN_START(n) ((n) < 16 ? (n) : __WYRM_AT_MOST_16((n) - 16))
#define _mm_alignr_epi8(a, b, imm8) \
  __WYRM_SHUFFLE(__v16qi, (imm8) < 16 ? (__m128i)(b) : (__m128i)(a), (imm8) < 16 ? (__m128i)(a) \
    : (__m128i){0}, __WYRM_RUN16(__WYRM_ALIGN_START(imm8)))

#endif
