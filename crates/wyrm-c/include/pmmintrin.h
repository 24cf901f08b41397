/* SSE3: sums across lanes, and duplicated lanes. */

#ifndef __WYRM_PMMINTRIN_H
#define __WYRM_PMMINTRIN_H

#include <emmintrin.h>

__WYRM_INLINE __m128 _mm_addsub_ps(__m128 __a, __m128 __b) {
  return __builtin_ia32_addsubps(__a, __b);
}
__WYRM_INLINE __m128 _mm_hadd_ps(__m128 __a, __m128 __b) { return __builtin_ia32_haddps(__a, __b); }
__WYRM_INLINE __m128 _mm_hsub_ps(__m128 __a, __m128 __b) { return __builtin_ia32_hsubps(__a, __b); }
__WYRM_INLINE __m128d _mm_addsub_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_addsubpd(__a, __b);
}
__WYRM_INLINE __m128d _mm_hadd_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_haddpd(__a, __b);
}
__WYRM_INLINE __m128d _mm_hsub_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_hsubpd(__a, __b);
}
__WYRM_INLINE __m128i _mm_lddqu_si128(const __m128i_u *__a) { return *__a; }
__WYRM_INLINE __m128 _mm_movehdup_ps(__m128 __a) {
  return __builtin_shufflevector(__a, __a, 1, 1, 3, 3);
}
__WYRM_INLINE __m128 _mm_moveldup_ps(__m128 __a) {
  return __builtin_shufflevector(__a, __a, 0, 0, 2, 2);
}
__WYRM_INLINE __m128d _mm_movedup_pd(__m128d __a) {
  return __builtin_shufflevector(__a, __a, 0, 0);
}
#define _mm_loaddup_pd _mm_load1_pd

#define _MM_DENORMALS_ZERO_ON 0x0040u
#define _MM_DENORMALS_ZERO_OFF 0x0000u
#define _MM_DENORMALS_ZERO_MASK 0x0040u
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) \
  _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

#endif
