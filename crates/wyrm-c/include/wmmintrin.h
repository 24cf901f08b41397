/* AES rounds and carry-less multiplication. */

#ifndef __WYRM_WMMINTRIN_H
#define __WYRM_WMMINTRIN_H

#include <emmintrin.h>

#define _mm_aesenc_si128(a, key) ((__m128i)__builtin_ia32_aesenc((__m128i)(a), (__m128i)(key)))
#define _mm_aesenclast_si128(a, key) ((__m128i)__builtin_ia32_aesenclast((__m128i)(a), (__m128i)(key)))
#define _mm_aesdec_si128(a, key) ((__m128i)__builtin_ia32_aesdec((__m128i)(a), (__m128i)(key)))
#define _mm_aesdeclast_si128(a, key) ((__m128i)__builtin_ia32_aesdeclast((__m128i)(a), (__m128i)(key)))
#define _mm_aeskeygenassist_si128(a, imm8) ((__m128i)__builtin_ia32_aeskeygenassist((__m128i)(a), imm8))
#define _mm_aesimc_si128(a) ((__m128i)__builtin_ia32_aesimc((__m128i)(a)))
#define _mm_clmulepi64_si128(a, b, imm8) ((__m128i)__builtin_ia32_pclmulqdq((__m128i)(a), (__m128i)(b), imm8))

#endif
