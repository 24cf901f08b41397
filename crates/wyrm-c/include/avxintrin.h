/* AVX: 256-bit vectors, with arithmetic on floats and doubles. */

#ifndef __WYRM_AVXINTRIN_H
#define __WYRM_AVXINTRIN_H

#include <smmintrin.h>

typedef float __m256 __attribute__((__vector_size__(32), __aligned__(32), __may_alias__));
typedef float __m256_u __attribute__((__vector_size__(32), __aligned__(1), __may_alias__));
typedef double __m256d __attribute__((__vector_size__(32), __aligned__(32), __may_alias__));
typedef double __m256d_u __attribute__((__vector_size__(32), __aligned__(1), __may_alias__));
typedef long long __m256i __attribute__((__vector_size__(32), __aligned__(32), __may_alias__));
typedef long long __m256i_u __attribute__((__vector_size__(32), __aligned__(1), __may_alias__));
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef signed char __v32qs __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned __v8su __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));

/* Arithmetic and logic */
__WYRM_INLINE __m256 _mm256_add_ps(__m256 __a, __m256 __b) { return __a + __b; }
__WYRM_INLINE __m256 _mm256_sub_ps(__m256 __a, __m256 __b) { return __a - __b; }
__WYRM_INLINE __m256 _mm256_mul_ps(__m256 __a, __m256 __b) { return __a * __b; }
__WYRM_INLINE __m256 _mm256_div_ps(__m256 __a, __m256 __b) { return __a / __b; }
__WYRM_INLINE __m256 _mm256_min_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_minps256(__a, __b);
}
__WYRM_INLINE __m256 _mm256_max_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_maxps256(__a, __b);
}
__WYRM_INLINE __m256 _mm256_sqrt_ps(__m256 __a) { return __builtin_elementwise_sqrt(__a); }
__WYRM_INLINE __m256 _mm256_and_ps(__m256 __a, __m256 __b) {
  return (__m256)((__v4du)__a & (__v4du)__b);
}
__WYRM_INLINE __m256 _mm256_andnot_ps(__m256 __a, __m256 __b) {
  return (__m256)(~(__v4du)__a & (__v4du)__b);
}
__WYRM_INLINE __m256 _mm256_or_ps(__m256 __a, __m256 __b) {
  return (__m256)((__v4du)__a | (__v4du)__b);
}
__WYRM_INLINE __m256 _mm256_xor_ps(__m256 __a, __m256 __b) {
  return (__m256)((__v4du)__a ^ (__v4du)__b);
}
__WYRM_INLINE __m256d _mm256_add_pd(__m256d __a, __m256d __b) { return __a + __b; }
__WYRM_INLINE __m256d _mm256_sub_pd(__m256d __a, __m256d __b) { return __a - __b; }
__WYRM_INLINE __m256d _mm256_mul_pd(__m256d __a, __m256d __b) { return __a * __b; }
__WYRM_INLINE __m256d _mm256_div_pd(__m256d __a, __m256d __b) { return __a / __b; }
__WYRM_INLINE __m256d _mm256_min_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_minpd256(__a, __b);
}
__WYRM_INLINE __m256d _mm256_max_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_maxpd256(__a, __b);
}
__WYRM_INLINE __m256d _mm256_sqrt_pd(__m256d __a) { return __builtin_elementwise_sqrt(__a); }
__WYRM_INLINE __m256d _mm256_and_pd(__m256d __a, __m256d __b) {
  return (__m256d)((__v4du)__a & (__v4du)__b);
}
__WYRM_INLINE __m256d _mm256_andnot_pd(__m256d __a, __m256d __b) {
  return (__m256d)(~(__v4du)__a & (__v4du)__b);
}
__WYRM_INLINE __m256d _mm256_or_pd(__m256d __a, __m256d __b) {
  return (__m256d)((__v4du)__a | (__v4du)__b);
}
__WYRM_INLINE __m256d _mm256_xor_pd(__m256d __a, __m256d __b) {
  return (__m256d)((__v4du)__a ^ (__v4du)__b);
}
__WYRM_INLINE __m256 _mm256_rcp_ps(__m256 __a) { return __builtin_ia32_rcpps256(__a); }
__WYRM_INLINE __m256 _mm256_rsqrt_ps(__m256 __a) { return __builtin_ia32_rsqrtps256(__a); }
#define _mm256_dp_ps(a, b, imm8) ((__m256)__builtin_ia32_dpps256((__m256)(a), (__m256)(b), imm8))
__WYRM_INLINE __m256 _mm256_addsub_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_addsubps256(__a, __b);
}
__WYRM_INLINE __m256 _mm256_hadd_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_haddps256(__a, __b);
}
__WYRM_INLINE __m256 _mm256_hsub_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_hsubps256(__a, __b);
}
__WYRM_INLINE __m256d _mm256_addsub_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_addsubpd256(__a, __b);
}
__WYRM_INLINE __m256d _mm256_hadd_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_haddpd256(__a, __b);
}
__WYRM_INLINE __m256d _mm256_hsub_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_hsubpd256(__a, __b);
}
__WYRM_INLINE __m256i _mm256_lddqu_si256(const __m256i_u *__a) { return *__a; }
__WYRM_INLINE __m256 _mm256_movehdup_ps(__m256 __a) {
  return __builtin_shufflevector(__a, __a, 1, 1, 3, 3, 5, 5, 7, 7);
}
__WYRM_INLINE __m256 _mm256_moveldup_ps(__m256 __a) {
  return __builtin_shufflevector(__a, __a, 0, 0, 2, 2, 4, 4, 6, 6);
}
__WYRM_INLINE __m256d _mm256_movedup_pd(__m256d __a) {
  return __builtin_shufflevector(__a, __a, 0, 0, 2, 2);
}
#define _mm256_round_ps(a, imm4) ((__m256)__builtin_ia32_roundps256((__m256)(a), imm4))
__WYRM_INLINE __m256 _mm256_floor_ps(__m256 __a) { return _mm256_round_ps(__a, _MM_FROUND_FLOOR); }
__WYRM_INLINE __m256 _mm256_ceil_ps(__m256 __a) { return _mm256_round_ps(__a, _MM_FROUND_CEIL); }
#define _mm256_round_pd(a, imm4) ((__m256d)__builtin_ia32_roundpd256((__m256d)(a), imm4))
__WYRM_INLINE __m256d _mm256_floor_pd(__m256d __a) {
  return _mm256_round_pd(__a, _MM_FROUND_FLOOR);
}
__WYRM_INLINE __m256d _mm256_ceil_pd(__m256d __a) { return _mm256_round_pd(__a, _MM_FROUND_CEIL); }

/* Comparisons and tests */
#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31
#define _mm_cmp_ss(a, b, imm5) ((__m128)__builtin_ia32_cmpss((__m128)(a), (__m128)(b), imm5))
#define _mm_cmp_sd(a, b, imm5) ((__m128d)__builtin_ia32_cmpsd((__m128d)(a), (__m128d)(b), imm5))
#define _mm_cmp_ps(a, b, imm5) ((__m128)__builtin_ia32_cmpps((__m128)(a), (__m128)(b), imm5))
__WYRM_INLINE int _mm_testz_ps(__m128 __a, __m128 __b) { return __builtin_ia32_vtestpsz(__a, __b); }
__WYRM_INLINE int _mm_testc_ps(__m128 __a, __m128 __b) { return __builtin_ia32_vtestpsc(__a, __b); }
__WYRM_INLINE int _mm_testnzc_ps(__m128 __a, __m128 __b) {
  return __builtin_ia32_vtestpsnzc(__a, __b);
}
#define _mm_cmp_pd(a, b, imm5) ((__m128d)__builtin_ia32_cmppd((__m128d)(a), (__m128d)(b), imm5))
__WYRM_INLINE int _mm_testz_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_vtestpdz(__a, __b);
}
__WYRM_INLINE int _mm_testc_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_vtestpdc(__a, __b);
}
__WYRM_INLINE int _mm_testnzc_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_vtestpdnzc(__a, __b);
}
#define _mm256_cmp_ps(a, b, imm5) ((__m256)__builtin_ia32_cmpps256((__m256)(a), (__m256)(b), imm5))
__WYRM_INLINE int _mm256_testz_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_vtestpsz256(__a, __b);
}
__WYRM_INLINE int _mm256_testc_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_vtestpsc256(__a, __b);
}
__WYRM_INLINE int _mm256_testnzc_ps(__m256 __a, __m256 __b) {
  return __builtin_ia32_vtestpsnzc256(__a, __b);
}
#define _mm256_cmp_pd(a, b, imm5) \
  ((__m256d)__builtin_ia32_cmppd256((__m256d)(a), (__m256d)(b), imm5))
__WYRM_INLINE int _mm256_testz_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_vtestpdz256(__a, __b);
}
__WYRM_INLINE int _mm256_testc_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_vtestpdc256(__a, __b);
}
__WYRM_INLINE int _mm256_testnzc_pd(__m256d __a, __m256d __b) {
  return __builtin_ia32_vtestpdnzc256(__a, __b);
}
__WYRM_INLINE int _mm256_testz_si256(__m256i __a, __m256i __b) {
  return __builtin_ia32_ptestz256(__a, __b);
}
__WYRM_INLINE int _mm256_testc_si256(__m256i __a, __m256i __b) {
  return __builtin_ia32_ptestc256(__a, __b);
}
__WYRM_INLINE int _mm256_testnzc_si256(__m256i __a, __m256i __b) {
  return __builtin_ia32_ptestnzc256(__a, __b);
}
__WYRM_INLINE int _mm256_movemask_ps(__m256 __a) { return __builtin_ia32_movmskps256(__a); }
__WYRM_INLINE int _mm256_movemask_pd(__m256d __a) { return __builtin_ia32_movmskpd256(__a); }

/* Conversions */
__WYRM_INLINE __m256 _mm256_cvtepi32_ps(__m256i __a) {
  return (__m256)__builtin_convertvector((__v8si)__a, __v8sf);
}
__WYRM_INLINE __m256d _mm256_cvtepi32_pd(__m128i __a) {
  return __builtin_ia32_cvtdq2pd256((__v4si)__a);
}
__WYRM_INLINE __m256d _mm256_cvtps_pd(__m128 __a) {
  return __builtin_ia32_cvtps2pd256(__a);
}
__WYRM_INLINE __m128 _mm256_cvtpd_ps(__m256d __a) {
  return (__m128)__builtin_ia32_cvtpd2ps256(__a);
}
__WYRM_INLINE __m256i _mm256_cvtps_epi32(__m256 __a) {
  return (__m256i)__builtin_ia32_cvtps2dq256(__a);
}
__WYRM_INLINE __m256i _mm256_cvttps_epi32(__m256 __a) {
  return (__m256i)__builtin_ia32_cvttps2dq256(__a);
}
__WYRM_INLINE __m128i _mm256_cvtpd_epi32(__m256d __a) {
  return (__m128i)__builtin_ia32_cvtpd2dq256(__a);
}
__WYRM_INLINE __m128i _mm256_cvttpd_epi32(__m256d __a) {
  return (__m128i)__builtin_ia32_cvttpd2dq256(__a);
}
__WYRM_INLINE float _mm256_cvtss_f32(__m256 __a) { return __a[0]; }
__WYRM_INLINE double _mm256_cvtsd_f64(__m256d __a) { return __a[0]; }
__WYRM_INLINE int _mm256_cvtsi256_si32(__m256i __a) { return ((__v8si)__a)[0]; }
__WYRM_INLINE __m256d _mm256_castps_pd(__m256 __a) { return (__m256d)__a; }
__WYRM_INLINE __m256i _mm256_castps_si256(__m256 __a) { return (__m256i)__a; }
__WYRM_INLINE __m256 _mm256_castpd_ps(__m256d __a) { return (__m256)__a; }
__WYRM_INLINE __m256i _mm256_castpd_si256(__m256d __a) { return (__m256i)__a; }
__WYRM_INLINE __m256 _mm256_castsi256_ps(__m256i __a) { return (__m256)__a; }
__WYRM_INLINE __m256d _mm256_castsi256_pd(__m256i __a) { return (__m256d)__a; }

/* Making, loading and storing. The upper half of a widening cast is zero. */
__WYRM_INLINE __m256 _mm256_setzero_ps(void) { return (__m256){0}; }
#define _mm256_undefined_ps _mm256_setzero_ps
__WYRM_INLINE __m256 _mm256_setr_m128(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 0, 1, 2, 3, 4, 5, 6, 7);
}
__WYRM_INLINE __m256 _mm256_set_m128(__m128 __a, __m128 __b) { return _mm256_setr_m128(__b, __a); }
__WYRM_INLINE __m128 _mm256_castps256_ps128(__m256 __a) {
  return __builtin_shufflevector(__a, __a, 0, 1, 2, 3);
}
__WYRM_INLINE __m256 _mm256_zextps128_ps256(__m128 __a) {
  return _mm256_setr_m128(__a, (__m128){0});
}
#define _mm256_castps128_ps256 _mm256_zextps128_ps256
__WYRM_INLINE __m128 _mm256_extractf128_ps(__m256 __a, int __b) {
  return __b & 1 ? __builtin_shufflevector(__a, __a, 4, 5, 6, 7) : _mm256_castps256_ps128(__a);
}
__WYRM_INLINE __m256 _mm256_insertf128_ps(__m256 __a, __m128 __b, int __c) {
  return __c & 1 ? _mm256_setr_m128(_mm256_extractf128_ps(__a, 0), __b) : _mm256_setr_m128(__b,
    _mm256_extractf128_ps(__a, 1));
}
__WYRM_INLINE __m256 _mm256_load_ps(const float *__a) { return *(const __m256 *)__a; }
__WYRM_INLINE void _mm256_store_ps(float *__a, __m256 __b) { *(__m256 *)__a = __b; }
__WYRM_INLINE __m256 _mm256_loadu_ps(const float *__a) { return *(const __m256_u *)__a; }
__WYRM_INLINE void _mm256_storeu_ps(float *__a, __m256 __b) { *(__m256_u *)__a = __b; }
__WYRM_INLINE void _mm256_stream_ps(void *__a, __m256 __b) {
  __builtin_nontemporal_store(__b, (__m256 *)__a);
}
__WYRM_INLINE __m256 _mm256_loadu2_m128(const float *__a, const float *__b) {
  return _mm256_set_m128(_mm_loadu_ps(__a), _mm_loadu_ps(__b));
}
__WYRM_INLINE void _mm256_storeu2_m128(float *__a, float *__b, __m256 __c) {
  _mm_storeu_ps(__b, _mm256_extractf128_ps(__c, 0));
  _mm_storeu_ps(__a, _mm256_extractf128_ps(__c, 1));
}
__WYRM_INLINE __m256d _mm256_setzero_pd(void) { return (__m256d){0}; }
#define _mm256_undefined_pd _mm256_setzero_pd
__WYRM_INLINE __m256d _mm256_setr_m128d(__m128d __a, __m128d __b) {
  return __builtin_shufflevector(__a, __b, 0, 1, 2, 3);
}
__WYRM_INLINE __m256d _mm256_set_m128d(__m128d __a, __m128d __b) {
  return _mm256_setr_m128d(__b, __a);
}
__WYRM_INLINE __m128d _mm256_castpd256_pd128(__m256d __a) {
  return __builtin_shufflevector(__a, __a, 0, 1);
}
__WYRM_INLINE __m256d _mm256_zextpd128_pd256(__m128d __a) {
  return _mm256_setr_m128d(__a, (__m128d){0});
}
#define _mm256_castpd128_pd256 _mm256_zextpd128_pd256
__WYRM_INLINE __m128d _mm256_extractf128_pd(__m256d __a, int __b) {
  return __b & 1 ? __builtin_shufflevector(__a, __a, 2, 3) : _mm256_castpd256_pd128(__a);
}
__WYRM_INLINE __m256d _mm256_insertf128_pd(__m256d __a, __m128d __b, int __c) {
  return __c & 1 ? _mm256_setr_m128d(_mm256_extractf128_pd(__a, 0), __b) :
    _mm256_setr_m128d(__b, _mm256_extractf128_pd(__a, 1));
}
__WYRM_INLINE __m256d _mm256_load_pd(const double *__a) { return *(const __m256d *)__a; }
__WYRM_INLINE void _mm256_store_pd(double *__a, __m256d __b) { *(__m256d *)__a = __b; }
__WYRM_INLINE __m256d _mm256_loadu_pd(const double *__a) { return *(const __m256d_u *)__a; }
__WYRM_INLINE void _mm256_storeu_pd(double *__a, __m256d __b) { *(__m256d_u *)__a = __b; }
__WYRM_INLINE void _mm256_stream_pd(void *__a, __m256d __b) {
  __builtin_nontemporal_store(__b, (__m256d *)__a);
}
__WYRM_INLINE __m256d _mm256_loadu2_m128d(const double *__a, const double *__b) {
  return _mm256_set_m128d(_mm_loadu_pd(__a), _mm_loadu_pd(__b));
}
__WYRM_INLINE void _mm256_storeu2_m128d(double *__a, double *__b, __m256d __c) {
  _mm_storeu_pd(__b, _mm256_extractf128_pd(__c, 0));
  _mm_storeu_pd(__a, _mm256_extractf128_pd(__c, 1));
}
__WYRM_INLINE __m256i _mm256_setzero_si256(void) { return (__m256i){0}; }
#define _mm256_undefined_si256 _mm256_setzero_si256
__WYRM_INLINE __m256i _mm256_setr_m128i(__m128i __a, __m128i __b) {
  return __builtin_shufflevector(__a, __b, 0, 1, 2, 3);
}
__WYRM_INLINE __m256i _mm256_set_m128i(__m128i __a, __m128i __b) {
  return _mm256_setr_m128i(__b, __a);
}
__WYRM_INLINE __m128i _mm256_castsi256_si128(__m256i __a) {
  return __builtin_shufflevector(__a, __a, 0, 1);
}
__WYRM_INLINE __m256i _mm256_zextsi128_si256(__m128i __a) {
  return _mm256_setr_m128i(__a, (__m128i){0});
}
#define _mm256_castsi128_si256 _mm256_zextsi128_si256
__WYRM_INLINE __m128i _mm256_extractf128_si256(__m256i __a, int __b) {
  return __b & 1 ? __builtin_shufflevector(__a, __a, 2, 3) : _mm256_castsi256_si128(__a);
}
__WYRM_INLINE __m256i _mm256_insertf128_si256(__m256i __a, __m128i __b, int __c) {
  return __c & 1 ? _mm256_setr_m128i(_mm256_extractf128_si256(__a, 0), __b) :
    _mm256_setr_m128i(__b, _mm256_extractf128_si256(__a, 1));
}
__WYRM_INLINE __m256i _mm256_load_si256(const __m256i *__a) { return *__a; }
__WYRM_INLINE void _mm256_store_si256(__m256i *__a, __m256i __b) { *__a = __b; }
__WYRM_INLINE __m256i _mm256_loadu_si256(const __m256i_u *__a) { return *__a; }
__WYRM_INLINE void _mm256_storeu_si256(__m256i_u *__a, __m256i __b) { *__a = __b; }
__WYRM_INLINE void _mm256_stream_si256(void *__a, __m256i __b) {
  __builtin_nontemporal_store(__b, (__m256i *)__a);
}
__WYRM_INLINE __m256i _mm256_loadu2_m128i(const __m128i_u *__a, const __m128i_u *__b) {
  return _mm256_set_m128i(_mm_loadu_si128(__a), _mm_loadu_si128(__b));
}
__WYRM_INLINE void _mm256_storeu2_m128i(__m128i_u *__a, __m128i_u *__b, __m256i __c) {
  _mm_storeu_si128(__b, _mm256_extractf128_si256(__c, 0));
  _mm_storeu_si128(__a, _mm256_extractf128_si256(__c, 1));
}
__WYRM_INLINE __m256 _mm256_set1_ps(float __a) {
  return (__m256){__a, __a, __a, __a, __a, __a, __a, __a};
}
__WYRM_INLINE __m256 _mm256_setr_ps(float __a, float __b, float __c, float __d, float __e, float
    __f, float __g, float __h) {
  return (__m256){__a, __b, __c, __d, __e, __f, __g, __h};
}
__WYRM_INLINE __m256 _mm256_set_ps(float __a, float __b, float __c, float __d, float __e, float __f,
    float __g, float __h) {
  return (__m256){__h, __g, __f, __e, __d, __c, __b, __a};
}
__WYRM_INLINE __m256d _mm256_set1_pd(double __a) { return (__m256d){__a, __a, __a, __a}; }
__WYRM_INLINE __m256d _mm256_setr_pd(double __a, double __b, double __c, double __d) {
  return (__m256d){__a, __b, __c, __d};
}
__WYRM_INLINE __m256d _mm256_set_pd(double __a, double __b, double __c, double __d) {
  return (__m256d){__d, __c, __b, __a};
}
__WYRM_INLINE __m256i _mm256_set1_epi8(char __a) {
  return (__m256i)(__v32qi){__a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a,
    __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a,
    __a};
}
__WYRM_INLINE __m256i _mm256_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f,
    char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o, char
    __p, char __q, char __r, char __s, char __t, char __u, char __v, char __w, char __x, char __y,
    char __z, char __aa, char __bb, char __cc, char __dd, char __ee, char __ff) {
  return (__m256i)(__v32qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m,
    __n, __o, __p, __q, __r, __s, __t, __u, __v, __w, __x, __y, __z, __aa, __bb, __cc, __dd,
    __ee, __ff};
}
__WYRM_INLINE __m256i _mm256_set_epi8(char __a, char __b, char __c, char __d, char __e, char __f,
    char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o, char
    __p, char __q, char __r, char __s, char __t, char __u, char __v, char __w, char __x, char __y,
    char __z, char __aa, char __bb, char __cc, char __dd, char __ee, char __ff) {
  return (__m256i)(__v32qi){__ff, __ee, __dd, __cc, __bb, __aa, __z, __y, __x, __w, __v, __u,
    __t, __s, __r, __q, __p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d, __c,
    __b, __a};
}
__WYRM_INLINE __m256i _mm256_set1_epi16(short __a) {
  return (__m256i)(__v16hi){__a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a,
    __a, __a, __a};
}
__WYRM_INLINE __m256i _mm256_setr_epi16(short __a, short __b, short __c, short __d, short __e, short
    __f, short __g, short __h, short __i, short __j, short __k, short __l, short __m, short __n,
    short __o, short __p) {
  return (__m256i)(__v16hi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m,
    __n, __o, __p};
}
__WYRM_INLINE __m256i _mm256_set_epi16(short __a, short __b, short __c, short __d, short __e, short
    __f, short __g, short __h, short __i, short __j, short __k, short __l, short __m, short __n,
    short __o, short __p) {
  return (__m256i)(__v16hi){__p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d,
    __c, __b, __a};
}
__WYRM_INLINE __m256i _mm256_set1_epi32(int __a) {
  return (__m256i)(__v8si){__a, __a, __a, __a, __a, __a, __a, __a};
}
__WYRM_INLINE __m256i _mm256_setr_epi32(int __a, int __b, int __c, int __d, int __e, int __f, int
    __g, int __h) {
  return (__m256i)(__v8si){__a, __b, __c, __d, __e, __f, __g, __h};
}
__WYRM_INLINE __m256i _mm256_set_epi32(int __a, int __b, int __c, int __d, int __e, int __f, int
    __g, int __h) {
  return (__m256i)(__v8si){__h, __g, __f, __e, __d, __c, __b, __a};
}
__WYRM_INLINE __m256i _mm256_set1_epi64x(long long __a) {
  return (__m256i)(__v4di){__a, __a, __a, __a};
}
__WYRM_INLINE __m256i _mm256_setr_epi64x(long long __a, long long __b, long long __c, long long __d)
    {
  return (__m256i)(__v4di){__a, __b, __c, __d};
}
__WYRM_INLINE __m256i _mm256_set_epi64x(long long __a, long long __b, long long __c, long long __d)
    {
  return (__m256i)(__v4di){__d, __c, __b, __a};
}
__WYRM_INLINE __m128 _mm_broadcast_ss(const float *__a) { return _mm_load1_ps(__a); }
__WYRM_INLINE __m256 _mm256_broadcast_ss(const float *__a) {
  return _mm256_set1_ps(__WYRM_AT(float, __a));
}
__WYRM_INLINE __m256 _mm256_broadcast_ps(const __m128 *__a) {
  __m128 __half = *(const __m128_u *)__a;
  return _mm256_set_m128(__half, __half);
}
__WYRM_INLINE __m128 _mm_maskload_ps(const float *__a, __m128i __b) {
  return __builtin_ia32_maskloadps((void *)__a, (__v4si)__b);
}
__WYRM_INLINE void _mm_maskstore_ps(float *__a, __m128i __b, __m128 __c) {
  __builtin_ia32_maskstoreps(__a, (__v4si)__b, __c);
}
__WYRM_INLINE __m256 _mm256_maskload_ps(const float *__a, __m256i __b) {
  return __builtin_ia32_maskloadps256((void *)__a, (__v8si)__b);
}
__WYRM_INLINE void _mm256_maskstore_ps(float *__a, __m256i __b, __m256 __c) {
  __builtin_ia32_maskstoreps256(__a, (__v8si)__b, __c);
}
__WYRM_INLINE __m256d _mm256_broadcast_sd(const double *__a) {
  return _mm256_set1_pd(__WYRM_AT(double, __a));
}
__WYRM_INLINE __m256d _mm256_broadcast_pd(const __m128d *__a) {
  __m128d __half = *(const __m128d_u *)__a;
  return _mm256_set_m128d(__half, __half);
}
__WYRM_INLINE __m128d _mm_maskload_pd(const double *__a, __m128i __b) {
  return __builtin_ia32_maskloadpd((void *)__a, (__v2di)__b);
}
__WYRM_INLINE void _mm_maskstore_pd(double *__a, __m128i __b, __m128d __c) {
  __builtin_ia32_maskstorepd(__a, (__v2di)__b, __c);
}
__WYRM_INLINE __m256d _mm256_maskload_pd(const double *__a, __m256i __b) {
  return __builtin_ia32_maskloadpd256((void *)__a, (__v4di)__b);
}
__WYRM_INLINE void _mm256_maskstore_pd(double *__a, __m256i __b, __m256d __c) {
  __builtin_ia32_maskstorepd256(__a, (__v4di)__b, __c);
}
__WYRM_INLINE int _mm256_extract_epi8(__m256i __a, int __b) { return ((__v32qu)__a)[__b & 31]; }
__WYRM_INLINE __m256i _mm256_insert_epi8(__m256i __a, int __b, int __c) {
  __v32qi __v = (__v32qi)__a;
  __v[__c & 31] = (char)__b;
  return (__m256i)__v;
}
__WYRM_INLINE int _mm256_extract_epi16(__m256i __a, int __b) { return ((__v16hu)__a)[__b & 15]; }
__WYRM_INLINE __m256i _mm256_insert_epi16(__m256i __a, int __b, int __c) {
  __v16hi __v = (__v16hi)__a;
  __v[__c & 15] = (short)__b;
  return (__m256i)__v;
}
__WYRM_INLINE int _mm256_extract_epi32(__m256i __a, int __b) { return ((__v8si)__a)[__b & 7]; }
__WYRM_INLINE __m256i _mm256_insert_epi32(__m256i __a, int __b, int __c) {
  __v8si __v = (__v8si)__a;
  __v[__c & 7] = __b;
  return (__m256i)__v;
}
__WYRM_INLINE long long _mm256_extract_epi64(__m256i __a, int __b) {
  return ((__v4di)__a)[__b & 3];
}
__WYRM_INLINE __m256i _mm256_insert_epi64(__m256i __a, long long __b, int __c) {
  __v4di __v = (__v4di)__a;
  __v[__c & 3] = __b;
  return (__m256i)__v;
}

/* Shuffles. Most treat each half of a vector as SSE would. */
#define _mm256_blend_ps(a, b, imm8) \
  ((__m256)__builtin_shufflevector((__m256)(a), (__m256)(b), __WYRM_BLEND4(0, 8, imm8), \
    __WYRM_BLEND4(4, 8, (imm8) >> 4)))
__WYRM_INLINE __m256 _mm256_blendv_ps(__m256 __a, __m256 __b, __m256 __c) {
  return __builtin_ia32_blendvps256(__a, __b, __c);
}
#define _mm256_blend_pd(a, b, imm4) \
  ((__m256d)__builtin_shufflevector((__m256d)(a), (__m256d)(b), __WYRM_BLEND4(0, 4, imm4)))
__WYRM_INLINE __m256d _mm256_blendv_pd(__m256d __a, __m256d __b, __m256d __c) {
  return __builtin_ia32_blendvpd256(__a, __b, __c);
}
__WYRM_INLINE __m256 _mm256_unpacklo_ps(__m256 __a, __m256 __b) {
  return __builtin_shufflevector(__a, __b, 0, 8, 1, 9, 4, 12, 5, 13);
}
__WYRM_INLINE __m256 _mm256_unpackhi_ps(__m256 __a, __m256 __b) {
  return __builtin_shufflevector(__a, __b, 2, 10, 3, 11, 6, 14, 7, 15);
}
__WYRM_INLINE __m128 _mm_permutevar_ps(__m128 __a, __m128i __b) {
  return __builtin_ia32_vpermilps(__a, (__v4si)__b);
}
__WYRM_INLINE __m256 _mm256_permutevar_ps(__m256 __a, __m256i __b) {
  return __builtin_ia32_vpermilps256(__a, (__v8si)__b);
}
__WYRM_INLINE __m256d _mm256_unpacklo_pd(__m256d __a, __m256d __b) {
  return __builtin_shufflevector(__a, __b, 0, 4, 2, 6);
}
__WYRM_INLINE __m256d _mm256_unpackhi_pd(__m256d __a, __m256d __b) {
  return __builtin_shufflevector(__a, __b, 1, 5, 3, 7);
}
__WYRM_INLINE __m128d _mm_permutevar_pd(__m128d __a, __m128i __b) {
  return __builtin_ia32_vpermilpd(__a, (__v2di)__b);
}
__WYRM_INLINE __m256d _mm256_permutevar_pd(__m256d __a, __m256i __b) {
  return __builtin_ia32_vpermilpd256(__a, (__v4di)__b);
}
#define _mm256_shuffle_ps(a, b, imm8) \
  ((__m256)__builtin_shufflevector((__m256)(a), (__m256)(b), ((imm8) & 3), ((imm8) >> 2 & 3), 8 \
    + ((imm8) >> 4 & 3), 8 + ((imm8) >> 6 & 3), 4 + ((imm8) & 3), 4 + ((imm8) >> 2 & 3), 12 + \
    ((imm8) >> 4 & 3), 12 + ((imm8) >> 6 & 3)))
#define _mm256_shuffle_pd(a, b, imm4) \
  ((__m256d)__builtin_shufflevector((__m256d)(a), (__m256d)(b), ((imm4) & 1), 4 + ((imm4) >> 1 & \
    1), 2 + ((imm4) >> 2 & 1), 6 + ((imm4) >> 3 & 1)))
#define _mm_permute_ps(a, imm8) \
  ((__m128)__builtin_shufflevector((__m128)(a), (__m128){0}, __WYRM_PICK4(0, imm8)))
#define _mm256_permute_ps(a, imm8) \
  ((__m256)__builtin_shufflevector((__m256)(a), (__m256){0}, __WYRM_PICK4(0, imm8), \
    __WYRM_PICK4(4, imm8)))
#define _mm_permute_pd(a, imm2) \
  ((__m128d)__builtin_shufflevector((__m128d)(a), (__m128d){0}, ((imm2) & 1), ((imm2) >> 1 & \
    1)))
#define _mm256_permute_pd(a, imm4) \
  ((__m256d)__builtin_shufflevector((__m256d)(a), (__m256d){0}, ((imm4) & 1), ((imm4) >> 1 & 1), \
    2 + ((imm4) >> 2 & 1), 2 + ((imm4) >> 3 & 1)))
__WYRM_INLINE __m128i __wyrm_pick_half(__m256i __a, __m256i __b, int __c) {
  return __c & 8 ? (__m128i){0} : _mm256_extractf128_si256(__c & 2 ? __b : __a, __c);
}
__WYRM_INLINE __m256i _mm256_permute2f128_si256(__m256i __a, __m256i __b, int __c) {
  return _mm256_setr_m128i(__wyrm_pick_half(__a, __b, __c), __wyrm_pick_half(__a, __b, __c >>
    4));
}
__WYRM_INLINE __m256 _mm256_permute2f128_ps(__m256 __a, __m256 __b, int __c) {
  return (__m256)_mm256_permute2f128_si256((__m256i)__a, (__m256i)__b, __c);
}
__WYRM_INLINE __m256d _mm256_permute2f128_pd(__m256d __a, __m256d __b, int __c) {
  return (__m256d)_mm256_permute2f128_si256((__m256i)__a, (__m256i)__b, __c);
}

__WYRM_INLINE void _mm256_zeroupper(void) { __builtin_ia32_zeroupper(); }
__WYRM_INLINE void _mm256_zeroall(void) { __builtin_ia32_zeroall(); }

#endif
