/* FMA: a product and a sum with one rounding. */

#ifndef __WYRM_FMAINTRIN_H
#define __WYRM_FMAINTRIN_H

#include <avxintrin.h>

__WYRM_INLINE __m128 _mm_fmadd_ss(__m128 __a, __m128 __b, __m128 __c) {
  __a[0] = __builtin_elementwise_fma(__a[0], __b[0], __c[0]);
  return __a;
}
__WYRM_INLINE __m128d _mm_fmadd_sd(__m128d __a, __m128d __b, __m128d __c) {
  __a[0] = __builtin_elementwise_fma(__a[0], __b[0], __c[0]);
  return __a;
}
__WYRM_INLINE __m128 _mm_fmadd_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_elementwise_fma(__a, __b, __c);
}
__WYRM_INLINE __m128d _mm_fmadd_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_elementwise_fma(__a, __b, __c);
}
__WYRM_INLINE __m256 _mm256_fmadd_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_elementwise_fma(__a, __b, __c);
}
__WYRM_INLINE __m256d _mm256_fmadd_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_elementwise_fma(__a, __b, __c);
}
__WYRM_INLINE __m128 _mm_fmsub_ss(__m128 __a, __m128 __b, __m128 __c) {
  __a[0] = __builtin_elementwise_fma(__a[0], __b[0], -__c[0]);
  return __a;
}
__WYRM_INLINE __m128d _mm_fmsub_sd(__m128d __a, __m128d __b, __m128d __c) {
  __a[0] = __builtin_elementwise_fma(__a[0], __b[0], -__c[0]);
  return __a;
}
__WYRM_INLINE __m128 _mm_fmsub_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_elementwise_fma(__a, __b, -__c);
}
__WYRM_INLINE __m128d _mm_fmsub_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_elementwise_fma(__a, __b, -__c);
}
__WYRM_INLINE __m256 _mm256_fmsub_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_elementwise_fma(__a, __b, -__c);
}
__WYRM_INLINE __m256d _mm256_fmsub_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_elementwise_fma(__a, __b, -__c);
}
__WYRM_INLINE __m128 _mm_fnmadd_ss(__m128 __a, __m128 __b, __m128 __c) {
  __a[0] = __builtin_elementwise_fma(-__a[0], __b[0], __c[0]);
  return __a;
}
__WYRM_INLINE __m128d _mm_fnmadd_sd(__m128d __a, __m128d __b, __m128d __c) {
  __a[0] = __builtin_elementwise_fma(-__a[0], __b[0], __c[0]);
  return __a;
}
__WYRM_INLINE __m128 _mm_fnmadd_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_elementwise_fma(-__a, __b, __c);
}
__WYRM_INLINE __m128d _mm_fnmadd_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_elementwise_fma(-__a, __b, __c);
}
__WYRM_INLINE __m256 _mm256_fnmadd_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_elementwise_fma(-__a, __b, __c);
}
__WYRM_INLINE __m256d _mm256_fnmadd_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_elementwise_fma(-__a, __b, __c);
}
__WYRM_INLINE __m128 _mm_fnmsub_ss(__m128 __a, __m128 __b, __m128 __c) {
  __a[0] = __builtin_elementwise_fma(-__a[0], __b[0], -__c[0]);
  return __a;
}
__WYRM_INLINE __m128d _mm_fnmsub_sd(__m128d __a, __m128d __b, __m128d __c) {
  __a[0] = __builtin_elementwise_fma(-__a[0], __b[0], -__c[0]);
  return __a;
}
__WYRM_INLINE __m128 _mm_fnmsub_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_elementwise_fma(-__a, __b, -__c);
}
__WYRM_INLINE __m128d _mm_fnmsub_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_elementwise_fma(-__a, __b, -__c);
}
__WYRM_INLINE __m256 _mm256_fnmsub_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_elementwise_fma(-__a, __b, -__c);
}
__WYRM_INLINE __m256d _mm256_fnmsub_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_elementwise_fma(-__a, __b, -__c);
}
__WYRM_INLINE __m128 _mm_fmaddsub_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_ia32_fmaddsubps(__a, __b, __c);
}
__WYRM_INLINE __m128d _mm_fmaddsub_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_ia32_fmaddsubpd(__a, __b, __c);
}
__WYRM_INLINE __m256 _mm256_fmaddsub_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_ia32_fmaddsubps256(__a, __b, __c);
}
__WYRM_INLINE __m256d _mm256_fmaddsub_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_ia32_fmaddsubpd256(__a, __b, __c);
}
__WYRM_INLINE __m128 _mm_fmsubadd_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_ia32_fmaddsubps(__a, __b, -__c);
}
__WYRM_INLINE __m128d _mm_fmsubadd_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_ia32_fmaddsubpd(__a, __b, -__c);
}
__WYRM_INLINE __m256 _mm256_fmsubadd_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_ia32_fmaddsubps256(__a, __b, -__c);
}
__WYRM_INLINE __m256d _mm256_fmsubadd_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_ia32_fmaddsubpd256(__a, __b, -__c);
}

#endif
