/* SSE2: vectors of two doubles, and of integers. */

#ifndef __WYRM_EMMINTRIN_H
#define __WYRM_EMMINTRIN_H

#include <xmmintrin.h>

typedef double __m128d __WYRM_VECTOR(__may_alias__);
typedef double __m128d_u __WYRM_VECTOR(__may_alias__, __aligned__(1));
typedef long long __m128i __WYRM_VECTOR(__may_alias__);
typedef long long __m128i_u __WYRM_VECTOR(__may_alias__, __aligned__(1));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));

/* Arithmetic and logic. The scalar forms keep the upper lanes of the first operand. */
__WYRM_INLINE __m128d _mm_add_pd(__m128d __a, __m128d __b) { return __a + __b; }
__WYRM_INLINE __m128d _mm_add_sd(__m128d __a, __m128d __b) { __a[0] += __b[0]; return __a; }
__WYRM_INLINE __m128d _mm_sub_pd(__m128d __a, __m128d __b) { return __a - __b; }
__WYRM_INLINE __m128d _mm_sub_sd(__m128d __a, __m128d __b) { __a[0] -= __b[0]; return __a; }
__WYRM_INLINE __m128d _mm_mul_pd(__m128d __a, __m128d __b) { return __a * __b; }
__WYRM_INLINE __m128d _mm_mul_sd(__m128d __a, __m128d __b) { __a[0] *= __b[0]; return __a; }
__WYRM_INLINE __m128d _mm_div_pd(__m128d __a, __m128d __b) { return __a / __b; }
__WYRM_INLINE __m128d _mm_div_sd(__m128d __a, __m128d __b) { __a[0] /= __b[0]; return __a; }
__WYRM_INLINE __m128d _mm_min_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_minpd(__a, __b);
}
__WYRM_INLINE __m128d _mm_min_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_minsd(__a, __b);
}
__WYRM_INLINE __m128d _mm_max_pd(__m128d __a, __m128d __b) {
  return __builtin_ia32_maxpd(__a, __b);
}
__WYRM_INLINE __m128d _mm_max_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_maxsd(__a, __b);
}
__WYRM_INLINE __m128d _mm_sqrt_pd(__m128d __a) { return __builtin_elementwise_sqrt(__a); }
__WYRM_INLINE __m128d _mm_sqrt_sd(__m128d __a, __m128d __b) {
  __a[0] = __builtin_elementwise_sqrt(__b[0]); return __a;
}
__WYRM_INLINE __m128d _mm_and_pd(__m128d __a, __m128d __b) {
  return (__m128d)((__v2du)__a & (__v2du)__b);
}
__WYRM_INLINE __m128d _mm_andnot_pd(__m128d __a, __m128d __b) {
  return (__m128d)(~(__v2du)__a & (__v2du)__b);
}
__WYRM_INLINE __m128d _mm_or_pd(__m128d __a, __m128d __b) {
  return (__m128d)((__v2du)__a | (__v2du)__b);
}
__WYRM_INLINE __m128d _mm_xor_pd(__m128d __a, __m128d __b) {
  return (__m128d)((__v2du)__a ^ (__v2du)__b);
}

/* Comparisons */
__WYRM_INLINE __m128d _mm_move_sd(__m128d __a, __m128d __b) {
  return __builtin_shufflevector(__a, __b, 2, 1);
}
__WYRM_INLINE __m128d _mm_cmpeq_pd(__m128d __a, __m128d __b) { return (__m128d)(__a == __b); }
__WYRM_INLINE __m128d _mm_cmplt_pd(__m128d __a, __m128d __b) { return (__m128d)(__a < __b); }
__WYRM_INLINE __m128d _mm_cmple_pd(__m128d __a, __m128d __b) { return (__m128d)(__a <= __b); }
__WYRM_INLINE __m128d _mm_cmpgt_pd(__m128d __a, __m128d __b) { return (__m128d)(__a > __b); }
__WYRM_INLINE __m128d _mm_cmpge_pd(__m128d __a, __m128d __b) { return (__m128d)(__a >= __b); }
__WYRM_INLINE __m128d _mm_cmpneq_pd(__m128d __a, __m128d __b) { return (__m128d)(__a != __b); }
__WYRM_INLINE __m128d _mm_cmpnlt_pd(__m128d __a, __m128d __b) { return (__m128d)~(__a < __b); }
__WYRM_INLINE __m128d _mm_cmpnle_pd(__m128d __a, __m128d __b) { return (__m128d)~(__a <= __b); }
__WYRM_INLINE __m128d _mm_cmpngt_pd(__m128d __a, __m128d __b) { return (__m128d)~(__a > __b); }
__WYRM_INLINE __m128d _mm_cmpnge_pd(__m128d __a, __m128d __b) { return (__m128d)~(__a >= __b); }
__WYRM_INLINE __m128d _mm_cmpord_pd(__m128d __a, __m128d __b) {
  return (__m128d)((__a == __a) & (__b == __b));
}
__WYRM_INLINE __m128d _mm_cmpunord_pd(__m128d __a, __m128d __b) {
  return (__m128d)((__a != __a) | (__b != __b));
}
__WYRM_INLINE __m128d _mm_cmpeq_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 0);
}
__WYRM_INLINE __m128d _mm_cmplt_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 1);
}
__WYRM_INLINE __m128d _mm_cmple_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 2);
}
__WYRM_INLINE __m128d _mm_cmpgt_sd(__m128d __a, __m128d __b) {
  return _mm_move_sd(__a, _mm_cmplt_sd(__b, __a));
}
__WYRM_INLINE __m128d _mm_cmpge_sd(__m128d __a, __m128d __b) {
  return _mm_move_sd(__a, _mm_cmple_sd(__b, __a));
}
__WYRM_INLINE __m128d _mm_cmpneq_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 4);
}
__WYRM_INLINE __m128d _mm_cmpnlt_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 5);
}
__WYRM_INLINE __m128d _mm_cmpnle_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 6);
}
__WYRM_INLINE __m128d _mm_cmpngt_sd(__m128d __a, __m128d __b) {
  return _mm_move_sd(__a, _mm_cmpnlt_sd(__b, __a));
}
__WYRM_INLINE __m128d _mm_cmpnge_sd(__m128d __a, __m128d __b) {
  return _mm_move_sd(__a, _mm_cmpnle_sd(__b, __a));
}
__WYRM_INLINE __m128d _mm_cmpord_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 7);
}
__WYRM_INLINE __m128d _mm_cmpunord_sd(__m128d __a, __m128d __b) {
  return __builtin_ia32_cmpsd(__a, __b, 3);
}
__WYRM_INLINE int _mm_comieq_sd(__m128d __a, __m128d __b) { return __a[0] == __b[0]; }
__WYRM_INLINE int _mm_comilt_sd(__m128d __a, __m128d __b) { return __a[0] < __b[0]; }
__WYRM_INLINE int _mm_comile_sd(__m128d __a, __m128d __b) { return __a[0] <= __b[0]; }
__WYRM_INLINE int _mm_comigt_sd(__m128d __a, __m128d __b) { return __a[0] > __b[0]; }
__WYRM_INLINE int _mm_comige_sd(__m128d __a, __m128d __b) { return __a[0] >= __b[0]; }
__WYRM_INLINE int _mm_comineq_sd(__m128d __a, __m128d __b) { return __a[0] != __b[0]; }
#define _mm_ucomieq_sd _mm_comieq_sd
#define _mm_ucomilt_sd _mm_comilt_sd
#define _mm_ucomile_sd _mm_comile_sd
#define _mm_ucomigt_sd _mm_comigt_sd
#define _mm_ucomige_sd _mm_comige_sd
#define _mm_ucomineq_sd _mm_comineq_sd
__WYRM_INLINE int _mm_movemask_pd(__m128d __a) { return __builtin_ia32_movmskpd(__a); }

/* Conversions of the first lane */
__WYRM_INLINE double _mm_cvtsd_f64(__m128d __a) { return __a[0]; }
__WYRM_INLINE int _mm_cvtsd_si32(__m128d __a) { return __builtin_ia32_cvtsd2si(__a); }
__WYRM_INLINE int _mm_cvttsd_si32(__m128d __a) { return __builtin_ia32_cvttsd2si(__a); }
__WYRM_INLINE __m128d _mm_cvtsi32_sd(__m128d __a, int __b) { __a[0] = __b; return __a; }
__WYRM_INLINE long long _mm_cvtsd_si64(__m128d __a) { return __builtin_ia32_cvtsd2si64(__a); }
__WYRM_INLINE long long _mm_cvttsd_si64(__m128d __a) { return __builtin_ia32_cvttsd2si64(__a); }
__WYRM_INLINE __m128d _mm_cvtsi64_sd(__m128d __a, long long __b) { __a[0] = __b; return __a; }

/* Making, loading, storing and shuffling */
__WYRM_INLINE __m128d _mm_setzero_pd(void) { return (__m128d){0}; }
#define _mm_undefined_pd _mm_setzero_pd
__WYRM_INLINE __m128d _mm_set_sd(double __a) { return (__m128d){__a}; }
__WYRM_INLINE __m128d _mm_set1_pd(double __a) { return (__m128d){__a, __a}; }
__WYRM_INLINE __m128d _mm_set_pd(double __a, double __b) { return (__m128d){__b, __a}; }
__WYRM_INLINE __m128d _mm_setr_pd(double __a, double __b) { return (__m128d){__a, __b}; }
__WYRM_INLINE __m128d _mm_load_pd(const double *__a) { return *(const __m128d *)__a; }
__WYRM_INLINE __m128d _mm_loadu_pd(const double *__a) { return *(const __m128d_u *)__a; }
__WYRM_INLINE __m128d _mm_load_sd(const double *__a) { return _mm_set_sd(__WYRM_AT(double, __a)); }
__WYRM_INLINE __m128d _mm_load1_pd(const double *__a) {
  return _mm_set1_pd(__WYRM_AT(double, __a));
}
__WYRM_INLINE __m128d _mm_loadr_pd(const double *__a) {
  __m128d __v = _mm_load_pd(__a); return __builtin_shufflevector(__v, __v, 1, 0);
}
__WYRM_INLINE void _mm_store_pd(double *__a, __m128d __b) { *(__m128d *)__a = __b; }
__WYRM_INLINE void _mm_storeu_pd(double *__a, __m128d __b) { *(__m128d_u *)__a = __b; }
__WYRM_INLINE void _mm_store_sd(double *__a, __m128d __b) { __WYRM_AT(double, __a) = __b[0]; }
__WYRM_INLINE void _mm_store1_pd(double *__a, __m128d __b) {
  _mm_store_pd(__a, _mm_set1_pd(__b[0]));
}
__WYRM_INLINE void _mm_storer_pd(double *__a, __m128d __b) {
  _mm_store_pd(__a, __builtin_shufflevector(__b, __b, 1, 0));
}
__WYRM_INLINE void _mm_stream_pd(void *__a, __m128d __b) {
  __builtin_nontemporal_store(__b, (__m128d *)__a);
}
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd
__WYRM_INLINE __m128d _mm_unpacklo_pd(__m128d __a, __m128d __b) {
  return __builtin_shufflevector(__a, __b, 0, 2);
}
__WYRM_INLINE __m128d _mm_unpackhi_pd(__m128d __a, __m128d __b) {
  return __builtin_shufflevector(__a, __b, 1, 3);
}
__WYRM_INLINE __m128d _mm_loadl_pd(__m128d __a, const double *__b) {
  __a[0] = __WYRM_AT(double, __b); return __a;
}
__WYRM_INLINE void _mm_storel_pd(double *__a, __m128d __b) { __WYRM_AT(double, __a) = __b[0]; }
__WYRM_INLINE __m128d _mm_loadh_pd(__m128d __a, const double *__b) {
  __a[1] = __WYRM_AT(double, __b); return __a;
}
__WYRM_INLINE void _mm_storeh_pd(double *__a, __m128d __b) { __WYRM_AT(double, __a) = __b[1]; }
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, imm2) \
  ((__m128d)__builtin_shufflevector((__m128d)(a), (__m128d)(b), (imm2) & 1, 2 + ((imm2) >> 1 & 1)))

/* Conversions between vectors */
__WYRM_INLINE __m128d _mm_castps_pd(__m128 __a) { return (__m128d)__a; }
__WYRM_INLINE __m128i _mm_castps_si128(__m128 __a) { return (__m128i)__a; }
__WYRM_INLINE __m128 _mm_castpd_ps(__m128d __a) { return (__m128)__a; }
__WYRM_INLINE __m128i _mm_castpd_si128(__m128d __a) { return (__m128i)__a; }
__WYRM_INLINE __m128 _mm_castsi128_ps(__m128i __a) { return (__m128)__a; }
__WYRM_INLINE __m128d _mm_castsi128_pd(__m128i __a) { return (__m128d)__a; }
__WYRM_INLINE __m128 _mm_cvtepi32_ps(__m128i __a) {
  return __builtin_convertvector((__v4si)__a, __v4sf);
}
__WYRM_INLINE __m128d _mm_cvtepi32_pd(__m128i __a) {
  return __builtin_ia32_cvtdq2pd((__v4si)__a);
}
__WYRM_INLINE __m128d _mm_cvtps_pd(__m128 __a) { return __builtin_ia32_cvtps2pd(__a); }
__WYRM_INLINE __m128 _mm_cvtpd_ps(__m128d __a) { return __builtin_ia32_cvtpd2ps(__a); }
__WYRM_INLINE __m128 _mm_cvtsd_ss(__m128 __a, __m128d __b) {
  return __builtin_ia32_cvtsd2ss(__a, __b);
}
__WYRM_INLINE __m128d _mm_cvtss_sd(__m128d __a, __m128 __b) { __a[0] = __b[0]; return __a; }
__WYRM_INLINE __m128i _mm_cvtps_epi32(__m128 __a) { return (__m128i)__builtin_ia32_cvtps2dq(__a); }
__WYRM_INLINE __m128i _mm_cvttps_epi32(__m128 __a) {
  return (__m128i)__builtin_ia32_cvttps2dq(__a);
}
__WYRM_INLINE __m128i _mm_cvtpd_epi32(__m128d __a) { return (__m128i)__builtin_ia32_cvtpd2dq(__a); }
__WYRM_INLINE __m128i _mm_cvttpd_epi32(__m128d __a) {
  return (__m128i)__builtin_ia32_cvttpd2dq(__a);
}

/* Integer operations: an operator or a builtin, on lanes of some type. */
#define __WYRM_INFIX(name, lanes, op) \
  __WYRM_INLINE __m128i name(__m128i __a, __m128i __b) { return (__m128i)((lanes)__a op (lanes)__b); }
#define __WYRM_APPLY(name, lanes, f) \
  __WYRM_INLINE __m128i name(__m128i __a, __m128i __b) { return (__m128i)f((lanes)__a, (lanes)__b); }
#define __WYRM_SHIFT(name, lanes, f) \
  __WYRM_INLINE __m128i name(__m128i __a, int __count) { return (__m128i)f((lanes)__a, __count); }

__WYRM_INFIX(_mm_add_epi8, __v16qu, +)
__WYRM_INFIX(_mm_add_epi16, __v8hu, +)
__WYRM_INFIX(_mm_add_epi32, __v4su, +)
__WYRM_INFIX(_mm_add_epi64, __v2du, +)
__WYRM_APPLY(_mm_adds_epi8, __v16qs, __builtin_elementwise_add_sat)
__WYRM_APPLY(_mm_adds_epu8, __v16qu, __builtin_elementwise_add_sat)
__WYRM_APPLY(_mm_adds_epi16, __v8hi, __builtin_elementwise_add_sat)
__WYRM_APPLY(_mm_adds_epu16, __v8hu, __builtin_elementwise_add_sat)
__WYRM_INFIX(_mm_sub_epi8, __v16qu, -)
__WYRM_INFIX(_mm_sub_epi16, __v8hu, -)
__WYRM_INFIX(_mm_sub_epi32, __v4su, -)
__WYRM_INFIX(_mm_sub_epi64, __v2du, -)
__WYRM_APPLY(_mm_subs_epi8, __v16qs, __builtin_elementwise_sub_sat)
__WYRM_APPLY(_mm_subs_epu8, __v16qu, __builtin_elementwise_sub_sat)
__WYRM_APPLY(_mm_subs_epi16, __v8hi, __builtin_elementwise_sub_sat)
__WYRM_APPLY(_mm_subs_epu16, __v8hu, __builtin_elementwise_sub_sat)
__WYRM_INFIX(_mm_mullo_epi16, __v8hu, *)
__WYRM_INFIX(_mm_and_si128, __v2du, &)
__WYRM_INFIX(_mm_or_si128, __v2du, |)
__WYRM_INFIX(_mm_xor_si128, __v2du, ^)
__WYRM_INFIX(_mm_cmpeq_epi8, __v16qs, ==)
__WYRM_INFIX(_mm_cmpeq_epi16, __v8hi, ==)
__WYRM_INFIX(_mm_cmpeq_epi32, __v4si, ==)
__WYRM_INFIX(_mm_cmpgt_epi8, __v16qs, >)
__WYRM_INFIX(_mm_cmpgt_epi16, __v8hi, >)
__WYRM_INFIX(_mm_cmpgt_epi32, __v4si, >)
__WYRM_INFIX(_mm_cmplt_epi8, __v16qs, <)
__WYRM_INFIX(_mm_cmplt_epi16, __v8hi, <)
__WYRM_INFIX(_mm_cmplt_epi32, __v4si, <)
__WYRM_APPLY(_mm_min_epi16, __v8hi, __builtin_elementwise_min)
__WYRM_APPLY(_mm_min_epu8, __v16qu, __builtin_elementwise_min)
__WYRM_APPLY(_mm_max_epi16, __v8hi, __builtin_elementwise_max)
__WYRM_APPLY(_mm_max_epu8, __v16qu, __builtin_elementwise_max)
__WYRM_APPLY(_mm_avg_epu8, __v16qi, __builtin_ia32_pavgb)
__WYRM_APPLY(_mm_avg_epu16, __v8hi, __builtin_ia32_pavgw)
__WYRM_APPLY(_mm_madd_epi16, __v8hi, __builtin_ia32_pmaddwd)
__WYRM_APPLY(_mm_mulhi_epi16, __v8hi, __builtin_ia32_pmulhw)
__WYRM_APPLY(_mm_mulhi_epu16, __v8hi, __builtin_ia32_pmulhuw)
__WYRM_APPLY(_mm_sad_epu8, __v16qi, __builtin_ia32_psadbw)
__WYRM_APPLY(_mm_packs_epi16, __v8hi, __builtin_ia32_packsswb)
__WYRM_APPLY(_mm_packs_epi32, __v4si, __builtin_ia32_packssdw)
__WYRM_APPLY(_mm_packus_epi16, __v8hi, __builtin_ia32_packuswb)
__WYRM_APPLY(_mm_sll_epi16, __v8hi, __builtin_ia32_psllw)
__WYRM_SHIFT(_mm_slli_epi16, __v8hi, __builtin_ia32_pslliw)
__WYRM_APPLY(_mm_sll_epi32, __v4si, __builtin_ia32_pslld)
__WYRM_SHIFT(_mm_slli_epi32, __v4si, __builtin_ia32_psllid)
__WYRM_APPLY(_mm_sll_epi64, __v2di, __builtin_ia32_psllq)
__WYRM_SHIFT(_mm_slli_epi64, __v2di, __builtin_ia32_pslliq)
__WYRM_APPLY(_mm_srl_epi16, __v8hi, __builtin_ia32_psrlw)
__WYRM_SHIFT(_mm_srli_epi16, __v8hi, __builtin_ia32_psrliw)
__WYRM_APPLY(_mm_srl_epi32, __v4si, __builtin_ia32_psrld)
__WYRM_SHIFT(_mm_srli_epi32, __v4si, __builtin_ia32_psrlid)
__WYRM_APPLY(_mm_srl_epi64, __v2di, __builtin_ia32_psrlq)
__WYRM_SHIFT(_mm_srli_epi64, __v2di, __builtin_ia32_psrliq)
__WYRM_APPLY(_mm_sra_epi16, __v8hi, __builtin_ia32_psraw)
__WYRM_SHIFT(_mm_srai_epi16, __v8hi, __builtin_ia32_psraiw)
__WYRM_APPLY(_mm_sra_epi32, __v4si, __builtin_ia32_psrad)
__WYRM_SHIFT(_mm_srai_epi32, __v4si, __builtin_ia32_psraid)
__WYRM_INLINE __m128i _mm_andnot_si128(__m128i __a, __m128i __b) { return ~__a & __b; }
__WYRM_INLINE __m128i _mm_mul_epu32(__m128i __a, __m128i __b) {
  return (__m128i)(((__v2du)__a & 0xffffffff) * ((__v2du)__b & 0xffffffff));
}
__WYRM_INLINE int _mm_movemask_epi8(__m128i __a) {
  return __builtin_ia32_pmovmskb128((__v16qi)__a);
}

/* Making, loading and storing integers */
__WYRM_INLINE __m128i _mm_setzero_si128(void) { return (__m128i){0}; }
#define _mm_undefined_si128 _mm_setzero_si128
__WYRM_INLINE __m128i _mm_set1_epi8(char __a) {
  return (__m128i)(__v16qi){__a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a};
}
__WYRM_INLINE __m128i _mm_set_epi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
  return (__m128i)(__v16qi){__p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d, __c, __b, __a};
}
__WYRM_INLINE __m128i _mm_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
  return (__m128i)(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
__WYRM_INLINE __m128i _mm_set1_epi16(short __a) {
  return (__m128i)(__v8hi){__a, __a, __a, __a, __a, __a, __a, __a};
}
__WYRM_INLINE __m128i _mm_set_epi16(short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
  return (__m128i)(__v8hi){__h, __g, __f, __e, __d, __c, __b, __a};
}
__WYRM_INLINE __m128i _mm_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
  return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__WYRM_INLINE __m128i _mm_loadu_si16(const void *__a) {
  return (__m128i)(__v8hi){__WYRM_AT(short, __a)};
}
__WYRM_INLINE void _mm_storeu_si16(void *__a, __m128i __b) {
  __WYRM_AT(short, __a) = ((__v8hi)__b)[0];
}
__WYRM_INLINE __m128i _mm_set1_epi32(int __a) { return (__m128i)(__v4si){__a, __a, __a, __a}; }
__WYRM_INLINE __m128i _mm_set_epi32(int __a, int __b, int __c, int __d) {
  return (__m128i)(__v4si){__d, __c, __b, __a};
}
__WYRM_INLINE __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
  return (__m128i)(__v4si){__a, __b, __c, __d};
}
__WYRM_INLINE __m128i _mm_loadu_si32(const void *__a) {
  return (__m128i)(__v4si){__WYRM_AT(int, __a)};
}
__WYRM_INLINE void _mm_storeu_si32(void *__a, __m128i __b) {
  __WYRM_AT(int, __a) = ((__v4si)__b)[0];
}
__WYRM_INLINE __m128i _mm_cvtsi32_si128(int __a) { return (__m128i)(__v4si){__a}; }
__WYRM_INLINE int _mm_cvtsi128_si32(__m128i __a) { return ((__v4si)__a)[0]; }
__WYRM_INLINE void _mm_stream_si32(void *__a, int __b) {
  __builtin_nontemporal_store(__b, (int *)__a);
}
__WYRM_INLINE __m128i _mm_set1_epi64x(long long __a) { return (__m128i)(__v2di){__a, __a}; }
__WYRM_INLINE __m128i _mm_set_epi64x(long long __a, long long __b) {
  return (__m128i)(__v2di){__b, __a};
}
__WYRM_INLINE __m128i _mm_loadu_si64(const void *__a) {
  return (__m128i)(__v2di){__WYRM_AT(long long, __a)};
}
__WYRM_INLINE void _mm_storeu_si64(void *__a, __m128i __b) {
  __WYRM_AT(long long, __a) = ((__v2di)__b)[0];
}
__WYRM_INLINE __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i)(__v2di){__a}; }
__WYRM_INLINE long long _mm_cvtsi128_si64(__m128i __a) { return ((__v2di)__a)[0]; }
__WYRM_INLINE void _mm_stream_si64(void *__a, long long __b) {
  __builtin_nontemporal_store(__b, (long long *)__a);
}
__WYRM_INLINE __m128i _mm_load_si128(const __m128i *__a) { return *__a; }
__WYRM_INLINE __m128i _mm_loadu_si128(const __m128i_u *__a) { return *__a; }
__WYRM_INLINE __m128i _mm_loadl_epi64(const __m128i_u *__a) { return _mm_loadu_si64(__a); }
__WYRM_INLINE void _mm_store_si128(__m128i *__a, __m128i __b) { *__a = __b; }
__WYRM_INLINE void _mm_storeu_si128(__m128i_u *__a, __m128i __b) { *__a = __b; }
__WYRM_INLINE void _mm_storel_epi64(__m128i_u *__a, __m128i __b) { _mm_storeu_si64(__a, __b); }
__WYRM_INLINE void _mm_stream_si128(void *__a, __m128i __b) {
  __builtin_nontemporal_store(__b, (__m128i *)__a);
}
__WYRM_INLINE void _mm_maskmoveu_si128(__m128i __a, __m128i __b, char *__c) {
  int __i; for (__i = 0; __i < 16; __i++) if (((__v16qs)__b)[__i] < 0) __c[__i] = ((__v16qi)__a)[__i];
}

/* Shuffling integers */
__WYRM_INLINE __m128i _mm_move_epi64(__m128i __a) { return (__m128i){__a[0]}; }
__WYRM_INLINE __m128i _mm_unpacklo_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v16qi)__a, (__v16qi)__b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
__WYRM_INLINE __m128i _mm_unpackhi_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v16qi)__a, (__v16qi)__b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}
__WYRM_INLINE __m128i _mm_unpacklo_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v8hi)__a, (__v8hi)__b, 0, 8, 1, 9, 2, 10, 3, 11);
}
__WYRM_INLINE __m128i _mm_unpackhi_epi16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v8hi)__a, (__v8hi)__b, 4, 12, 5, 13, 6, 14, 7, 15);
}
__WYRM_INLINE __m128i _mm_unpacklo_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v4si)__a, (__v4si)__b, 0, 4, 1, 5);
}
__WYRM_INLINE __m128i _mm_unpackhi_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v4si)__a, (__v4si)__b, 2, 6, 3, 7);
}
__WYRM_INLINE __m128i _mm_unpacklo_epi64(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v2di)__a, (__v2di)__b, 0, 2);
}
__WYRM_INLINE __m128i _mm_unpackhi_epi64(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_shufflevector((__v2di)__a, (__v2di)__b, 1, 3);
}
#define __WYRM_PICK4(from, m) from + ((m) & 3), from + ((m) >> 2 & 3), from + ((m) >> 4 & 3), from + ((m) >> 6 & 3)
#define __WYRM_RUN4(n) n, n + 1, n + 2, n + 3
#define __WYRM_RUN16(n) __WYRM_RUN4(n), __WYRM_RUN4(n + 4), __WYRM_RUN4(n + 8), __WYRM_RUN4(n + 12)
#define __WYRM_AT_MOST_16(n) (((n) & 255) < 16 ? (n) & 255 : 16)
#define __WYRM_SHUFFLE(lanes, a, b, ...) \
  ((__m128i)__builtin_shufflevector((lanes)(__m128i)(a), (lanes)(__m128i)(b), __VA_ARGS__))
#define _mm_shuffle_epi32(a, imm8) __WYRM_SHUFFLE(__v4si, (__m128i)(a), (__m128i){0}, __WYRM_PICK4(0, imm8))
#define _mm_shufflelo_epi16(a, imm8) __WYRM_SHUFFLE(__v8hi, (__m128i)(a), (__m128i){0}, __WYRM_PICK4(0, imm8), 4, 5, 6, 7)
#define _mm_shufflehi_epi16(a, imm8) __WYRM_SHUFFLE(__v8hi, (__m128i)(a), (__m128i){0}, 0, 1, 2, 3, __WYRM_PICK4(4, imm8))
#define _mm_slli_si128(a, imm8) __WYRM_SHUFFLE(__v16qi, (__m128i){0}, (__m128i)(a), __WYRM_RUN16(16 - __WYRM_AT_MOST_16(imm8)))
#define _mm_srli_si128(a, imm8) __WYRM_SHUFFLE(__v16qi, (__m128i)(a), (__m128i){0}, __WYRM_RUN16(__WYRM_AT_MOST_16(imm8)))
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
__WYRM_INLINE int _mm_extract_epi16(__m128i __a, int __b) { return ((__v8hu)__a)[__b & 7]; }
__WYRM_INLINE __m128i _mm_insert_epi16(__m128i __a, int __b, int __c) {
  __v8hi __v = (__v8hi)__a; __v[__c & 7] = (short)__b; return (__m128i)__v;
}

/* Ordering memory */
__WYRM_INLINE void _mm_lfence(void) { __builtin_ia32_lfence(); }
__WYRM_INLINE void _mm_mfence(void) { __builtin_ia32_mfence(); }
__WYRM_INLINE void _mm_clflush(const void *__a) { __builtin_ia32_clflush((void *)__a); }

#endif
