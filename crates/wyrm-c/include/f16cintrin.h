/* F16C: conversions to and from half precision. */

#ifndef __WYRM_F16CINTRIN_H
#define __WYRM_F16CINTRIN_H

#include <avxintrin.h>

__WYRM_INLINE __m128 _mm_cvtph_ps(__m128i __a) {
  return __builtin_ia32_cvtph2ps((__v8hi)__a);
}
__WYRM_INLINE __m256 _mm256_cvtph_ps(__m128i __a) {
  return __builtin_ia32_cvtph2ps256((__v8hi)__a);
}
__WYRM_INLINE float _cvtsh_ss(unsigned short __a) {
  return _mm_cvtph_ps(_mm_cvtsi32_si128(__a))[0];
}
#define _mm_cvtps_ph(a, imm3) ((__m128i)__builtin_ia32_cvtps2ph((__m128)(a), imm3))
#define _mm256_cvtps_ph(a, imm3) ((__m128i)__builtin_ia32_cvtps2ph256((__m256)(a), imm3))
#define _cvtss_sh(a, imm3) \
  ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss((float)(a)), imm3)))

#endif
