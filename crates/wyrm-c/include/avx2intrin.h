/* AVX2: integers in 256-bit vectors, shifts lane by lane, and gathers. */

#ifndef __WYRM_AVX2INTRIN_H
#define __WYRM_AVX2INTRIN_H

#include <avxintrin.h>

/* Arithmetic, logic and comparisons */
__WYRM_INLINE __m256i _mm256_add_epi8(__m256i __a, __m256i __b) {
  return (__m256i)((__v32qu)__a + (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_add_epi16(__m256i __a, __m256i __b) {
  return (__m256i)((__v16hu)__a + (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_add_epi32(__m256i __a, __m256i __b) {
  return (__m256i)((__v8su)__a + (__v8su)__b);
}
__WYRM_INLINE __m256i _mm256_add_epi64(__m256i __a, __m256i __b) {
  return (__m256i)((__v4du)__a + (__v4du)__b);
}
__WYRM_INLINE __m256i _mm256_adds_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_add_sat((__v32qs)__a, (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_adds_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_add_sat((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_adds_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_add_sat((__v32qu)__a, (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_adds_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_add_sat((__v16hu)__a, (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_sub_epi8(__m256i __a, __m256i __b) {
  return (__m256i)((__v32qu)__a - (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_sub_epi16(__m256i __a, __m256i __b) {
  return (__m256i)((__v16hu)__a - (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_sub_epi32(__m256i __a, __m256i __b) {
  return (__m256i)((__v8su)__a - (__v8su)__b);
}
__WYRM_INLINE __m256i _mm256_sub_epi64(__m256i __a, __m256i __b) {
  return (__m256i)((__v4du)__a - (__v4du)__b);
}
__WYRM_INLINE __m256i _mm256_subs_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_sub_sat((__v32qs)__a, (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_subs_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_sub_sat((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_subs_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_sub_sat((__v32qu)__a, (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_subs_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_sub_sat((__v16hu)__a, (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_and_si256(__m256i __a, __m256i __b) { return __a & __b; }
__WYRM_INLINE __m256i _mm256_or_si256(__m256i __a, __m256i __b) { return __a | __b; }
__WYRM_INLINE __m256i _mm256_xor_si256(__m256i __a, __m256i __b) { return __a ^ __b; }
__WYRM_INLINE __m256i _mm256_andnot_si256(__m256i __a, __m256i __b) { return ~__a & __b; }
__WYRM_INLINE __m256i _mm256_cmpeq_epi8(__m256i __a, __m256i __b) {
  return (__m256i)((__v32qs)__a == (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_cmpeq_epi16(__m256i __a, __m256i __b) {
  return (__m256i)((__v16hi)__a == (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_cmpeq_epi32(__m256i __a, __m256i __b) {
  return (__m256i)((__v8si)__a == (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_cmpeq_epi64(__m256i __a, __m256i __b) {
  return (__m256i)((__v4di)__a == (__v4di)__b);
}
__WYRM_INLINE __m256i _mm256_cmpgt_epi8(__m256i __a, __m256i __b) {
  return (__m256i)((__v32qs)__a > (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_cmpgt_epi16(__m256i __a, __m256i __b) {
  return (__m256i)((__v16hi)__a > (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_cmpgt_epi32(__m256i __a, __m256i __b) {
  return (__m256i)((__v8si)__a > (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_cmpgt_epi64(__m256i __a, __m256i __b) {
  return (__m256i)((__v4di)__a > (__v4di)__b);
}
__WYRM_INLINE __m256i _mm256_min_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v32qs)__a, (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_min_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_min_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_min_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v32qu)__a, (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_min_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v16hu)__a, (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_min_epu32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_min((__v8su)__a, (__v8su)__b);
}
__WYRM_INLINE __m256i _mm256_max_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v32qs)__a, (__v32qs)__b);
}
__WYRM_INLINE __m256i _mm256_max_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_max_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_max_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v32qu)__a, (__v32qu)__b);
}
__WYRM_INLINE __m256i _mm256_max_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v16hu)__a, (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_max_epu32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_elementwise_max((__v8su)__a, (__v8su)__b);
}
__WYRM_INLINE __m256i _mm256_mullo_epi16(__m256i __a, __m256i __b) {
  return (__m256i)((__v16hu)__a * (__v16hu)__b);
}
__WYRM_INLINE __m256i _mm256_mul_epu32(__m256i __a, __m256i __b) {
  return (__m256i)(((__v4du)__a & 0xffffffff) * ((__v4du)__b & 0xffffffff));
}
__WYRM_INLINE __m256i _mm256_avg_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pavgb256((__v32qi)__a, (__v32qi)__b);
}
__WYRM_INLINE __m256i _mm256_avg_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pavgw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_madd_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmaddwd256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_mulhi_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmulhw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_mulhi_epu16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmulhuw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_sad_epu8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psadbw256((__v32qi)__a, (__v32qi)__b);
}
__WYRM_INLINE __m256i _mm256_packs_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_packsswb256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_packs_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_packssdw256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_packus_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_packuswb256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE int _mm256_movemask_epi8(__m256i __a) {
  return __builtin_ia32_pmovmskb256((__v32qi)__a);
}
__WYRM_INLINE __m256i _mm256_abs_epi8(__m256i __a) {
  return (__m256i)__builtin_elementwise_abs((__v32qs)__a);
}
__WYRM_INLINE __m256i _mm256_sign_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psignb256((__v32qi)__a, (__v32qi)__b);
}
__WYRM_INLINE __m256i _mm256_abs_epi16(__m256i __a) {
  return (__m256i)__builtin_elementwise_abs((__v16hi)__a);
}
__WYRM_INLINE __m256i _mm256_sign_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psignw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_abs_epi32(__m256i __a) {
  return (__m256i)__builtin_elementwise_abs((__v8si)__a);
}
__WYRM_INLINE __m256i _mm256_sign_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psignd256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_hadd_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phaddw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_hadd_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phaddd256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_hadds_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phaddsw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_hsub_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phsubw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_hsub_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phsubd256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_hsubs_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_phsubsw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_maddubs_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmaddubsw256((__v32qi)__a, (__v32qi)__b);
}
__WYRM_INLINE __m256i _mm256_mulhrs_epi16(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmulhrsw256((__v16hi)__a, (__v16hi)__b);
}
__WYRM_INLINE __m256i _mm256_shuffle_epi8(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pshufb256((__v32qi)__a, (__v32qi)__b);
}
#define _mm256_blend_epi16(a, b, imm8) \
  ((__m256i)__builtin_shufflevector((__v16hi)(__m256i)(a), (__v16hi)(__m256i)(b), \
    __WYRM_BLEND4(0, 16, imm8), __WYRM_BLEND4(4, 16, (imm8) >> 4), __WYRM_BLEND4(8, 16, imm8), \
    __WYRM_BLEND4(12, 16, (imm8) >> 4)))
__WYRM_INLINE __m256i _mm256_blendv_epi8(__m256i __a, __m256i __b, __m256i __c) {
  return (__m256i)__builtin_ia32_pblendvb256((__v32qi)__a, (__v32qi)__b, (__v32qi)__c);
}
__WYRM_INLINE __m256i _mm256_mullo_epi32(__m256i __a, __m256i __b) {
  return (__m256i)((__v8su)__a * (__v8su)__b);
}
__WYRM_INLINE __m256i _mm256_mul_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_pmuldq256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_packus_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_packusdw256((__v8si)__a, (__v8si)__b);
}
#define _mm256_mpsadbw_epu8(a, b, imm8) \
  ((__m256i)__builtin_ia32_mpsadbw256((__v32qi)(__m256i)(a), (__v32qi)(__m256i)(b), imm8))
__WYRM_INLINE __m256i _mm256_stream_load_si256(const void *__a) { return *(const __m256i *)__a; }
__WYRM_INLINE __m256i _mm256_cvtepi8_epi16(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v16qs)__a, __v16hi);
}
__WYRM_INLINE __m256i _mm256_cvtepi8_epi32(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v16qs)__a, (__v16qs)__a, 0,
    1, 2, 3, 4, 5, 6, 7), __v8si);
}
__WYRM_INLINE __m256i _mm256_cvtepi8_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v16qs)__a, (__v16qs)__a, 0,
    1, 2, 3), __v4di);
}
__WYRM_INLINE __m256i _mm256_cvtepi16_epi32(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v8hi)__a, __v8si);
}
__WYRM_INLINE __m256i _mm256_cvtepi16_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v8hi)__a, (__v8hi)__a, 0,
    1, 2, 3), __v4di);
}
__WYRM_INLINE __m256i _mm256_cvtepi32_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v4si)__a, __v4di);
}
__WYRM_INLINE __m256i _mm256_cvtepu8_epi16(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v16qu)__a, __v16hi);
}
__WYRM_INLINE __m256i _mm256_cvtepu8_epi32(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v16qu)__a, (__v16qu)__a, 0,
    1, 2, 3, 4, 5, 6, 7), __v8si);
}
__WYRM_INLINE __m256i _mm256_cvtepu8_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v16qu)__a, (__v16qu)__a, 0,
    1, 2, 3), __v4di);
}
__WYRM_INLINE __m256i _mm256_cvtepu16_epi32(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v8hu)__a, __v8si);
}
__WYRM_INLINE __m256i _mm256_cvtepu16_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector(__builtin_shufflevector((__v8hu)__a, (__v8hu)__a, 0,
    1, 2, 3), __v4di);
}
__WYRM_INLINE __m256i _mm256_cvtepu32_epi64(__m128i __a) {
  return (__m256i)__builtin_convertvector((__v4su)__a, __v4di);
}

/* Shifts */
__WYRM_INLINE __m256i _mm256_sll_epi16(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psllw256((__v16hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m256i _mm256_slli_epi16(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_pslliw256((__v16hi)__a, __b);
}
__WYRM_INLINE __m256i _mm256_sll_epi32(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_pslld256((__v8si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_slli_epi32(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psllid256((__v8si)__a, __b);
}
__WYRM_INLINE __m128i _mm_sllv_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psllvd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_sllv_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psllvd256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_sll_epi64(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psllq256((__v4di)__a, (__v2di)__b);
}
__WYRM_INLINE __m256i _mm256_slli_epi64(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_pslliq256((__v4di)__a, __b);
}
__WYRM_INLINE __m128i _mm_sllv_epi64(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psllvq((__v2di)__a, (__v2di)__b);
}
__WYRM_INLINE __m256i _mm256_sllv_epi64(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psllvq256((__v4di)__a, (__v4di)__b);
}
__WYRM_INLINE __m256i _mm256_srl_epi16(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psrlw256((__v16hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m256i _mm256_srli_epi16(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psrliw256((__v16hi)__a, __b);
}
__WYRM_INLINE __m256i _mm256_srl_epi32(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psrld256((__v8si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_srli_epi32(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psrlid256((__v8si)__a, __b);
}
__WYRM_INLINE __m128i _mm_srlv_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psrlvd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_srlv_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psrlvd256((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256i _mm256_srl_epi64(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psrlq256((__v4di)__a, (__v2di)__b);
}
__WYRM_INLINE __m256i _mm256_srli_epi64(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psrliq256((__v4di)__a, __b);
}
__WYRM_INLINE __m128i _mm_srlv_epi64(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psrlvq((__v2di)__a, (__v2di)__b);
}
__WYRM_INLINE __m256i _mm256_srlv_epi64(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psrlvq256((__v4di)__a, (__v4di)__b);
}
__WYRM_INLINE __m256i _mm256_sra_epi16(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psraw256((__v16hi)__a, (__v8hi)__b);
}
__WYRM_INLINE __m256i _mm256_srai_epi16(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psraiw256((__v16hi)__a, __b);
}
__WYRM_INLINE __m256i _mm256_sra_epi32(__m256i __a, __m128i __b) {
  return (__m256i)__builtin_ia32_psrad256((__v8si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_srai_epi32(__m256i __a, int __b) {
  return (__m256i)__builtin_ia32_psraid256((__v8si)__a, __b);
}
__WYRM_INLINE __m128i _mm_srav_epi32(__m128i __a, __m128i __b) {
  return (__m128i)__builtin_ia32_psravd((__v4si)__a, (__v4si)__b);
}
__WYRM_INLINE __m256i _mm256_srav_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_psravd256((__v8si)__a, (__v8si)__b);
}

/* Shuffles. Most treat each half of a vector as SSE would. */
#define __WYRM_SHUFFLE256(lanes, a, b, ...) \
  ((__m256i)__builtin_shufflevector((lanes)(__m256i)(a), (lanes)(__m256i)(b), __VA_ARGS__))
__WYRM_INLINE __m256i _mm256_unpacklo_epi8(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v32qi, __a, __b, 0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38,
    7, 39, 16, 48, 17, 49, 18, 50, 19, 51, 20, 52, 21, 53, 22, 54, 23, 55);
}
__WYRM_INLINE __m256i _mm256_unpackhi_epi8(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v32qi, __a, __b, 8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14,
    46, 15, 47, 24, 56, 25, 57, 26, 58, 27, 59, 28, 60, 29, 61, 30, 62, 31, 63);
}
__WYRM_INLINE __m256i _mm256_unpacklo_epi16(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v16hi, __a, __b, 0, 16, 1, 17, 2, 18, 3, 19, 8, 24, 9, 25, 10, 26,
    11, 27);
}
__WYRM_INLINE __m256i _mm256_unpackhi_epi16(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v16hi, __a, __b, 4, 20, 5, 21, 6, 22, 7, 23, 12, 28, 13, 29, 14,
    30, 15, 31);
}
__WYRM_INLINE __m256i _mm256_unpacklo_epi32(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v8si, __a, __b, 0, 8, 1, 9, 4, 12, 5, 13);
}
__WYRM_INLINE __m256i _mm256_unpackhi_epi32(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v8si, __a, __b, 2, 10, 3, 11, 6, 14, 7, 15);
}
__WYRM_INLINE __m256i _mm256_unpacklo_epi64(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v4di, __a, __b, 0, 4, 2, 6);
}
__WYRM_INLINE __m256i _mm256_unpackhi_epi64(__m256i __a, __m256i __b) {
  return __WYRM_SHUFFLE256(__v4di, __a, __b, 1, 5, 3, 7);
}
#define _mm256_shuffle_epi32(a, imm8) \
  __WYRM_SHUFFLE256(__v8si, (__m256i)(a), (__m256i){0}, __WYRM_PICK4(0, imm8), __WYRM_PICK4(4, \
    imm8))
#define _mm256_shufflelo_epi16(a, imm8) \
  __WYRM_SHUFFLE256(__v16hi, (__m256i)(a), (__m256i){0}, __WYRM_PICK4(0, imm8), __WYRM_RUN4(4), \
    __WYRM_PICK4(8, imm8), __WYRM_RUN4(12))
#define _mm256_shufflehi_epi16(a, imm8) \
  __WYRM_SHUFFLE256(__v16hi, (__m256i)(a), (__m256i){0}, __WYRM_RUN4(0), __WYRM_PICK4(4, imm8), \
    __WYRM_RUN4(8), __WYRM_PICK4(12, imm8))
#define _mm256_permute4x64_epi64(a, imm8) \
  __WYRM_SHUFFLE256(__v4di, (__m256i)(a), (__m256i){0}, __WYRM_PICK4(0, imm8))
#define _mm256_permute4x64_pd(a, imm8) \
  ((__m256d)__builtin_shufflevector((__m256d)(a), (__m256d){0}, __WYRM_PICK4(0, imm8)))
/* Bytes `n` to `n + 15` of each half of `b` above the same half of `a`. */
#define __WYRM_BYTE(half, n) (half + (n) + ((n) < 16 ? 0 : 16))
#define __WYRM_BYTES4(half, n) \
  __WYRM_BYTE(half, n), __WYRM_BYTE(half, n + 1), __WYRM_BYTE(half, n + 2), __WYRM_BYTE(half, n \
    + 3)
#define __WYRM_BYTES16(half, n) \
  __WYRM_BYTES4(half, n), __WYRM_BYTES4(half, n + 4), __WYRM_BYTES4(half, n + 8), \
    __WYRM_BYTES4(half, n + 12)
#define __WYRM_BYTES_FROM(a, b, n) \
  __WYRM_SHUFFLE256(__v32qi, a, b, __WYRM_BYTES16(0, n), __WYRM_BYTES16(16, n))
#define _mm256_slli_si256(a, imm8) \
  __WYRM_BYTES_FROM((__m256i){0}, (__m256i)(a), 16 - __WYRM_AT_MOST_16(imm8))
#define _mm256_srli_si256(a, imm8) \
  __WYRM_BYTES_FROM((__m256i)(a), (__m256i){0}, __WYRM_AT_MOST_16(imm8))
#define _mm256_alignr_epi8(a, b, imm8) \
  __WYRM_BYTES_FROM((imm8) < 16 ? (__m256i)(b) : (__m256i)(a), (imm8) < 16 ? (__m256i)(a) : \
    (__m256i){0}, __WYRM_ALIGN_START(imm8))
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm_blend_epi32(a, b, imm4) \
  ((__m128i)__builtin_shufflevector((__v4si)(__m128i)(a), (__v4si)(__m128i)(b), __WYRM_BLEND4(0, \
    4, imm4)))
#define _mm256_blend_epi32(a, b, imm8) \
  ((__m256i)__builtin_shufflevector((__v8si)(__m256i)(a), (__v8si)(__m256i)(b), __WYRM_BLEND4(0, \
    8, imm8), __WYRM_BLEND4(4, 8, (imm8) >> 4)))
__WYRM_INLINE __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __b) {
  return (__m256i)__builtin_ia32_permd((__v8si)__a, (__v8si)__b);
}
__WYRM_INLINE __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __b) {
  return __builtin_ia32_permps(__a, (__v8si)__b);
}
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
__WYRM_INLINE __m128i _mm_broadcastb_epi8(__m128i __a) { return _mm_set1_epi8(((__v16qi)__a)[0]); }
__WYRM_INLINE __m128i _mm_broadcastw_epi16(__m128i __a) { return _mm_set1_epi16(((__v8hi)__a)[0]); }
__WYRM_INLINE __m128i _mm_broadcastd_epi32(__m128i __a) { return _mm_set1_epi32(((__v4si)__a)[0]); }
__WYRM_INLINE __m128i _mm_broadcastq_epi64(__m128i __a) {
  return _mm_set1_epi64x(((__v2di)__a)[0]);
}
__WYRM_INLINE __m128 _mm_broadcastss_ps(__m128 __a) { return _mm_set1_ps(__a[0]); }
__WYRM_INLINE __m128d _mm_broadcastsd_pd(__m128d __a) { return _mm_set1_pd(__a[0]); }
__WYRM_INLINE __m256i _mm256_broadcastb_epi8(__m128i __a) {
  return _mm256_set1_epi8(((__v16qi)__a)[0]);
}
__WYRM_INLINE __m256i _mm256_broadcastw_epi16(__m128i __a) {
  return _mm256_set1_epi16(((__v8hi)__a)[0]);
}
__WYRM_INLINE __m256i _mm256_broadcastd_epi32(__m128i __a) {
  return _mm256_set1_epi32(((__v4si)__a)[0]);
}
__WYRM_INLINE __m256i _mm256_broadcastq_epi64(__m128i __a) {
  return _mm256_set1_epi64x(((__v2di)__a)[0]);
}
__WYRM_INLINE __m256 _mm256_broadcastss_ps(__m128 __a) { return _mm256_set1_ps(__a[0]); }
__WYRM_INLINE __m256d _mm256_broadcastsd_pd(__m128d __a) { return _mm256_set1_pd(__a[0]); }
__WYRM_INLINE __m256i _mm256_broadcastsi128_si256(__m128i __a) {
  return _mm256_set_m128i(__a, __a);
}
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

/* Masked loads and stores, and gathers */
__WYRM_INLINE __m128i _mm_maskload_epi32(const int *__a, __m128i __b) {
  return (__m128i)__builtin_ia32_maskloadd((void *)__a, (__v4si)__b);
}
__WYRM_INLINE void _mm_maskstore_epi32(int *__a, __m128i __b, __m128i __c) {
  __builtin_ia32_maskstored(__a, (__v4si)__b, (__v4si)__c);
}
__WYRM_INLINE __m128i _mm_maskload_epi64(const long long *__a, __m128i __b) {
  return (__m128i)__builtin_ia32_maskloadq((void *)__a, (__v2di)__b);
}
__WYRM_INLINE void _mm_maskstore_epi64(long long *__a, __m128i __b, __m128i __c) {
  __builtin_ia32_maskstoreq(__a, (__v2di)__b, (__v2di)__c);
}
__WYRM_INLINE __m256i _mm256_maskload_epi32(const int *__a, __m256i __b) {
  return (__m256i)__builtin_ia32_maskloadd256((void *)__a, (__v8si)__b);
}
__WYRM_INLINE void _mm256_maskstore_epi32(int *__a, __m256i __b, __m256i __c) {
  __builtin_ia32_maskstored256(__a, (__v8si)__b, (__v8si)__c);
}
__WYRM_INLINE __m256i _mm256_maskload_epi64(const long long *__a, __m256i __b) {
  return (__m256i)__builtin_ia32_maskloadq256((void *)__a, (__v4di)__b);
}
__WYRM_INLINE void _mm256_maskstore_epi64(long long *__a, __m256i __b, __m256i __c) {
  __builtin_ia32_maskstoreq256(__a, (__v4di)__b, (__v4di)__c);
}
#define _mm_mask_i32gather_ps(rest, base, index, mask, scale) \
  ((__m128)__builtin_ia32_gatherdps((__m128)(rest), (void *)(base), (__v4si)(__m128i)(index), \
    (__m128)(mask), scale))
#define _mm_i32gather_ps(base, index, scale) \
  _mm_mask_i32gather_ps((__m128){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i32gather_pd(rest, base, index, mask, scale) \
  ((__m128d)__builtin_ia32_gatherdpd((__m128d)(rest), (void *)(base), (__v4si)(__m128i)(index), \
    (__m128d)(mask), scale))
#define _mm_i32gather_pd(base, index, scale) \
  _mm_mask_i32gather_pd((__m128d){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i32gather_epi32(rest, base, index, mask, scale) \
  ((__m128i)__builtin_ia32_gatherdd((__v4si)(__m128i)(rest), (void *)(base), \
    (__v4si)(__m128i)(index), (__v4si)(__m128i)(mask), scale))
#define _mm_i32gather_epi32(base, index, scale) \
  _mm_mask_i32gather_epi32((__m128i){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i32gather_epi64(rest, base, index, mask, scale) \
  ((__m128i)__builtin_ia32_gatherdq((__v2di)(__m128i)(rest), (void *)(base), \
    (__v4si)(__m128i)(index), (__v2di)(__m128i)(mask), scale))
#define _mm_i32gather_epi64(base, index, scale) \
  _mm_mask_i32gather_epi64((__m128i){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i64gather_ps(rest, base, index, mask, scale) \
  ((__m128)__builtin_ia32_gatherqps((__m128)(rest), (void *)(base), (__v2di)(__m128i)(index), \
    (__m128)(mask), scale))
#define _mm_i64gather_ps(base, index, scale) \
  _mm_mask_i64gather_ps((__m128){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i64gather_pd(rest, base, index, mask, scale) \
  ((__m128d)__builtin_ia32_gatherqpd((__m128d)(rest), (void *)(base), (__v2di)(__m128i)(index), \
    (__m128d)(mask), scale))
#define _mm_i64gather_pd(base, index, scale) \
  _mm_mask_i64gather_pd((__m128d){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i64gather_epi32(rest, base, index, mask, scale) \
  ((__m128i)__builtin_ia32_gatherqd((__v4si)(__m128i)(rest), (void *)(base), \
    (__v2di)(__m128i)(index), (__v4si)(__m128i)(mask), scale))
#define _mm_i64gather_epi32(base, index, scale) \
  _mm_mask_i64gather_epi32((__m128i){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm_mask_i64gather_epi64(rest, base, index, mask, scale) \
  ((__m128i)__builtin_ia32_gatherqq((__v2di)(__m128i)(rest), (void *)(base), \
    (__v2di)(__m128i)(index), (__v2di)(__m128i)(mask), scale))
#define _mm_i64gather_epi64(base, index, scale) \
  _mm_mask_i64gather_epi64((__m128i){0}, (void *)(base), (__m128i)(index), ~(__m128i){0}, scale)
#define _mm256_mask_i32gather_ps(rest, base, index, mask, scale) \
  ((__m256)__builtin_ia32_gatherdps256((__m256)(rest), (void *)(base), (__v8si)(__m256i)(index), \
    (__m256)(mask), scale))
#define _mm256_i32gather_ps(base, index, scale) \
  _mm256_mask_i32gather_ps((__m256){0}, (void *)(base), (__m256i)(index), ~(__m256i){0}, scale)
#define _mm256_mask_i32gather_pd(rest, base, index, mask, scale) \
  ((__m256d)__builtin_ia32_gatherdpd256((__m256d)(rest), (void *)(base), \
    (__v4si)(__m128i)(index), (__m256d)(mask), scale))
#define _mm256_i32gather_pd(base, index, scale) \
  _mm256_mask_i32gather_pd((__m256d){0}, (void *)(base), (__m128i)(index), ~(__m256i){0}, scale)
#define _mm256_mask_i32gather_epi32(rest, base, index, mask, scale) \
  ((__m256i)__builtin_ia32_gatherdd256((__v8si)(__m256i)(rest), (void *)(base), \
    (__v8si)(__m256i)(index), (__v8si)(__m256i)(mask), scale))
#define _mm256_i32gather_epi32(base, index, scale) \
  _mm256_mask_i32gather_epi32((__m256i){0}, (void *)(base), (__m256i)(index), ~(__m256i){0}, \
    scale)
#define _mm256_mask_i32gather_epi64(rest, base, index, mask, scale) \
  ((__m256i)__builtin_ia32_gatherdq256((__v4di)(__m256i)(rest), (void *)(base), \
    (__v4si)(__m128i)(index), (__v4di)(__m256i)(mask), scale))
#define _mm256_i32gather_epi64(base, index, scale) \
  _mm256_mask_i32gather_epi64((__m256i){0}, (void *)(base), (__m128i)(index), ~(__m256i){0}, \
    scale)
#define _mm256_mask_i64gather_ps(rest, base, index, mask, scale) \
  ((__m128)__builtin_ia32_gatherqps256((__m128)(rest), (void *)(base), (__v4di)(__m256i)(index), \
    (__m128)(mask), scale))
#define _mm256_i64gather_ps(base, index, scale) \
  _mm256_mask_i64gather_ps((__m128){0}, (void *)(base), (__m256i)(index), ~(__m128i){0}, scale)
#define _mm256_mask_i64gather_pd(rest, base, index, mask, scale) \
  ((__m256d)__builtin_ia32_gatherqpd256((__m256d)(rest), (void *)(base), \
    (__v4di)(__m256i)(index), (__m256d)(mask), scale))
#define _mm256_i64gather_pd(base, index, scale) \
  _mm256_mask_i64gather_pd((__m256d){0}, (void *)(base), (__m256i)(index), ~(__m256i){0}, scale)
#define _mm256_mask_i64gather_epi32(rest, base, index, mask, scale) \
  ((__m128i)__builtin_ia32_gatherqd256((__v4si)(__m128i)(rest), (void *)(base), \
    (__v4di)(__m256i)(index), (__v4si)(__m128i)(mask), scale))
#define _mm256_i64gather_epi32(base, index, scale) \
  _mm256_mask_i64gather_epi32((__m128i){0}, (void *)(base), (__m256i)(index), ~(__m128i){0}, \
    scale)
#define _mm256_mask_i64gather_epi64(rest, base, index, mask, scale) \
  ((__m256i)__builtin_ia32_gatherqq256((__v4di)(__m256i)(rest), (void *)(base), \
    (__v4di)(__m256i)(index), (__v4di)(__m256i)(mask), scale))
#define _mm256_i64gather_epi64(base, index, scale) \
  _mm256_mask_i64gather_epi64((__m256i){0}, (void *)(base), (__m256i)(index), ~(__m256i){0}, \
    scale)

#endif
