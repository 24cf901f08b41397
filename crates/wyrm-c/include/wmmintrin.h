/* AES rounds and carry-less multiplication. */

#ifndef __WYRM_WMMINTRIN_H
#define __WYRM_WMMINTRIN_H

#include <emmintrin.h>

#define _mm_aesenc_si128(a, key) ((__m128i)__builtin_ia32_aesenc(a, key))
#define _mm_aesenclast_si128(a, key) ((__m128i)__builtin_ia32_aesenclast(a, key))
#define _mm_aesdec_si128(a, key) ((__m128i)__builtin_ia32_aesdec(a, key))
#define _mm_aesdeclast_si128(a, key) ((__m128i)__builtin_ia32_aesdeclast(a, key))
#define _mm_aeskeygenassist_si128(a, key) ((__m128i)__builtin_ia32_aeskeygenassist(a, key))
#define _mm_aesimc_si128(a) ((__m128i)__builtin_ia32_aesimc(a))
#define _mm_clmulepi64_si128(a, b, halves) ((__m128i)__builtin_ia32_pclmulqdq(a, b, halves))

#endif
