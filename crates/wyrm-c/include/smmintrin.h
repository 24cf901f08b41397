/* SSE4.1 and SSE4.2. */

#ifndef __WYRM_SMMINTRIN_H
#define __WYRM_SMMINTRIN_H

#include <tmmintrin.h>

/* Rounding */
#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, imm4) ((__m128)__builtin_ia32_roundps((__m128)(a), imm4))
__WYRM_INLINE __m128 _mm_floor_ps(__m128 __a) { return _mm_round_ps(__a, _MM_FROUND_FLOOR); }
__WYRM_INLINE __m128 _mm_ceil_ps(__m128 __a) { return _mm_round_ps(__a, _MM_FROUND_CEIL); }
#define _mm_round_pd(a, imm4) ((__m128d)__builtin_ia32_roundpd((__m128d)(a), imm4))
__WYRM_INLINE __m128d _mm_floor_pd(__m128d __a) { return _mm_round_pd(__a, _MM_FROUND_FLOOR); }
__WYRM_INLINE __m128d _mm_ceil_pd(__m128d __a) { return _mm_round_pd(__a, _MM_FROUND_CEIL); }
#define _mm_round_ss(a, b, imm4) ((__m128)__builtin_ia32_roundss((__m128)(a), (__m128)(b), imm4))
__WYRM_INLINE __m128 _mm_floor_ss(__m128 __a, __m128 __b) {
  return _mm_round_ss(__a, __b, _MM_FROUND_FLOOR);
}
__WYRM_INLINE __m128 _mm_ceil_ss(__m128 __a, __m128 __b) {
  return _mm_round_ss(__a, __b, _MM_FROUND_CEIL);
}
#define _mm_round_sd(a, b, imm4) ((__m128d)__builtin_ia32_roundsd((__m128d)(a), (__m128d)(b), imm4))
__WYRM_INLINE __m128d _mm_floor_sd(__m128d __a, __m128d __b) {
  return _mm_round_sd(__a, __b, _MM_FROUND_FLOOR);
}
__WYRM_INLINE __m128d _mm_ceil_sd(__m128d __a, __m128d __b) {
  return _mm_round_sd(__a, __b, _MM_FROUND_CEIL);
}

/* Floating-point lanes. A bit of a mask says that its lane comes from the second operand. */
#define __WYRM_BLEND4(n, count, m) \
  n + ((m) & 1 ? count : 0), n + 1 + ((m) & 2 ? count : 0), n + 2 + ((m) & 4 ? count : 0), n + 3 \
    + ((m) & 8 ? count : 0)
#define _mm_blend_ps(a, b, imm4) \
  ((__m128)__builtin_shufflevector((__m128)(a), (__m128)(b), __WYRM_BLEND4(0, 4, imm4)))
__WYRM_INLINE __m128 _mm_blendv_ps(__m128 __a, __m128 __b, __m128 __c) {
  return __builtin_ia32_blendvps(__a, __b, __c);
}
#define _mm_blend_pd(a, b, imm2) \
  ((__m128d)__builtin_shufflevector((__m128d)(a), (__m128d)(b), (imm2) & 1 ? 2 : 0, (imm2) & 2 ? \
    3 : 1))
__WYRM_INLINE __m128d _mm_blendv_pd(__m128d __a, __m128d __b, __m128d __c) {
  return __builtin_ia32_blendvpd(__a, __b, __c);
}
#define _mm_dp_ps(a, b, imm8) ((__m128)__builtin_ia32_dpps((__m128)(a), (__m128)(b), imm8))
#define _mm_dp_pd(a, b, imm8) ((__m128d)__builtin_ia32_dppd((__m128d)(a), (__m128d)(b), imm8))
#define _mm_insert_ps(a, b, imm8) ((__m128)__builtin_ia32_insertps((__m128)(a), (__m128)(b), imm8))
__WYRM_INLINE int _mm_extract_ps(__m128 __a, int __b) { return ((__v4si)__a)[__b & 3]; }
#define _MM_EXTRACT_FLOAT(to, a, lane) ((to) = ((__m128)(a))[(lane) & 3])
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_PICK_OUT_PS(a, lane) \
  _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(lane, 0, 14))

/* Integer lanes */
__WYRM_INLINE __m128i _mm_cmpeq_epi64(__m128i __a, __m128i __b) {
  return (__m128i)((__v2di)__a == (__v2di)__b);
}
__WYRM_INLINE __m128i _mm_cmpgt_epi64(__m128i __a, __m128i __b) {
  return (__m128i)((__v2di)__a > (__v2di)__b);
}
__WYRM_INLINE __m128i _mm_min_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_min((__v16qs)__a, (__v16qs)__b);
}
__WYRM_INLINE __m128i _mm_min_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_min((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_min_epu16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_min((__v8hu)__a, (__v8hu)__b);
}
__WYRM_INLINE __m128i _mm_min_epu32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_min((__v4su)__a, (__v4su)__b);
}
__WYRM_INLINE __m128i _mm_max_epi8(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_max((__v16qs)__a, (__v16qs)__b);
}
__WYRM_INLINE __m128i _mm_max_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_max((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_max_epu16(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_max((__v8hu)__a, (__v8hu)__b);
}
__WYRM_INLINE __m128i _mm_max_epu32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_elementwise_max((__v4su)__a, (__v4su)__b);
}
__WYRM_INLINE __m128i _mm_minpos_epu16(__m128i __a) {
  return (__m128i)__builtin_ia32_phminposuw((__v8hi)__a);
}
#define _mm_blend_epi16(a, b, imm8) \
  ((__m128i)__builtin_shufflevector((__v8hi)(__m128i)(a), (__v8hi)(__m128i)(b), __WYRM_BLEND4(0, \
    8, imm8), __WYRM_BLEND4(4, 8, (imm8) >> 4)))
__WYRM_INLINE __m128i _mm_blendv_epi8(__m128i __a, __m128i __b, __m128i __c) {
  return (__m128i)__builtin_ia32_pblendvb((__v16qi)__a, (__v16qi)__b, (__v16qi)__c);
}
__WYRM_INLINE __m128i _mm_mullo_epi32(__m128i __a, __m128i __b) {
  return (__m128i)((__v4su)__a * (__v4su)__b);
}
__WYRM_INLINE __m128i _mm_mul_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_pmuldq128((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m128i _mm_packus_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_packusdw((__v4si)__a, (__v4si)__b);
}
#define _mm_mpsadbw_epu8(a, b, imm8) \
  ((__m128i)__builtin_ia32_mpsadbw((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm8))
__WYRM_INLINE __m128i _mm_stream_load_si128(const void *__a) { return *(const __m128i *)__a; }
__WYRM_INLINE __m128i _mm_cvtepi8_epi16(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qs)__a, (__v16qs)__a, 0,
    1, 2, 3, 4, 5, 6, 7), __v8hi);
}
__WYRM_INLINE __m128i _mm_cvtepi8_epi32(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qs)__a, (__v16qs)__a, 0,
    1, 2, 3), __v4si);
}
__WYRM_INLINE __m128i _mm_cvtepi8_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qs)__a, (__v16qs)__a, 0,
    1), __v2di);
}
__WYRM_INLINE __m128i _mm_cvtepi16_epi32(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v8hi)__a, (__v8hi)__a, 0,
    1, 2, 3), __v4si);
}
__WYRM_INLINE __m128i _mm_cvtepi16_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v8hi)__a, (__v8hi)__a, 0,
    1), __v2di);
}
__WYRM_INLINE __m128i _mm_cvtepi32_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v4si)__a, (__v4si)__a, 0,
    1), __v2di);
}
__WYRM_INLINE __m128i _mm_cvtepu8_epi16(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qu)__a, (__v16qu)__a, 0,
    1, 2, 3, 4, 5, 6, 7), __v8hi);
}
__WYRM_INLINE __m128i _mm_cvtepu8_epi32(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qu)__a, (__v16qu)__a, 0,
    1, 2, 3), __v4si);
}
__WYRM_INLINE __m128i _mm_cvtepu8_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v16qu)__a, (__v16qu)__a, 0,
    1), __v2di);
}
__WYRM_INLINE __m128i _mm_cvtepu16_epi32(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v8hu)__a, (__v8hu)__a, 0,
    1, 2, 3), __v4si);
}
__WYRM_INLINE __m128i _mm_cvtepu16_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v8hu)__a, (__v8hu)__a, 0,
    1), __v2di);
}
__WYRM_INLINE __m128i _mm_cvtepu32_epi64(__m128i __a) {
  return (__m128i)__builtin_convertvector(__builtin_shufflevector((__v4su)__a, (__v4su)__a, 0,
    1), __v2di);
}
__WYRM_INLINE int _mm_extract_epi8(__m128i __a, int __b) { return ((__v16qu)__a)[__b & 15]; }
__WYRM_INLINE __m128i _mm_insert_epi8(__m128i __a, int __b, int __c) {
  __v16qi __v = (__v16qi)__a;
  __v[__c & 15] = (char)__b;
  return (__m128i)__v;
}
__WYRM_INLINE int _mm_extract_epi32(__m128i __a, int __b) { return ((__v4si)__a)[__b & 3]; }
__WYRM_INLINE __m128i _mm_insert_epi32(__m128i __a, int __b, int __c) {
  __v4si __v = (__v4si)__a;
  __v[__c & 3] = __b;
  return (__m128i)__v;
}
__WYRM_INLINE long long _mm_extract_epi64(__m128i __a, int __b) { return ((__v2di)__a)[__b & 1]; }
__WYRM_INLINE __m128i _mm_insert_epi64(__m128i __a, long long __b, int __c) {
  __v2di __v = (__v2di)__a;
  __v[__c & 1] = __b;
  return (__m128i)__v;
}
__WYRM_INLINE int _mm_testz_si128(__m128i __a, __m128i __b) {
  return __builtin_ia32_ptestz(__a, __b);
}
__WYRM_INLINE int _mm_testc_si128(__m128i __a, __m128i __b) {
  return __builtin_ia32_ptestc(__a, __b);
}
__WYRM_INLINE int _mm_testnzc_si128(__m128i __a, __m128i __b) {
  return __builtin_ia32_ptestnzc(__a, __b);
}
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
__WYRM_INLINE int _mm_test_all_ones(__m128i __a) {
  return _mm_testc_si128(__a, _mm_set1_epi32(-1));
}

/* Strings */
#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40
#define _mm_cmpistrm(a, b, imm7) \
  ((__m128i)__builtin_ia32_pcmpistrm((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestrm(a, a_length, b, b_length, imm7) \
  ((__m128i)__builtin_ia32_pcmpestrm((__v16qi)(__m128i)(a), (int)(a_length), \
    (__v16qi)(__m128i)(b), (int)(b_length), imm7))
#define _mm_cmpistri(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistri((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestri(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestri((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))
#define _mm_cmpistra(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistria((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestra(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestria((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))
#define _mm_cmpistrc(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistric((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestrc(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestric((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))
#define _mm_cmpistro(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistrio((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestro(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestrio((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))
#define _mm_cmpistrs(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistris((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestrs(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestris((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))
#define _mm_cmpistrz(a, b, imm7) \
  ((int)__builtin_ia32_pcmpistriz((__v16qi)(__m128i)(a), (__v16qi)(__m128i)(b), imm7))
#define _mm_cmpestrz(a, a_length, b, b_length, imm7) \
  ((int)__builtin_ia32_pcmpestriz((__v16qi)(__m128i)(a), (int)(a_length), (__v16qi)(__m128i)(b), \
    (int)(b_length), imm7))

/* Checksums and counts */
__WYRM_INLINE unsigned _mm_crc32_u8(unsigned __a, unsigned char __b) {
  return __builtin_ia32_crc32b(__a, __b);
}
__WYRM_INLINE unsigned _mm_crc32_u16(unsigned __a, unsigned short __b) {
  return __builtin_ia32_crc32w(__a, __b);
}
__WYRM_INLINE unsigned _mm_crc32_u32(unsigned __a, unsigned __b) {
  return __builtin_ia32_crc32d(__a, __b);
}
__WYRM_INLINE unsigned long long _mm_crc32_u64(unsigned long long __a, unsigned long long __b) {
  return __builtin_ia32_crc32q(__a, __b);
}
__WYRM_INLINE int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__WYRM_INLINE long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }

#endif
