/* The rounds and message schedules of SHA-1 and SHA-256. */

#ifndef __WYRM_SHAINTRIN_H
#define __WYRM_SHAINTRIN_H

#include <emmintrin.h>

#define _mm_sha1rnds4_epu32(a, b, imm2) ((__m128i)__builtin_ia32_sha1rnds4((__m128i)(a), (__m128i)(b), imm2))
#define _mm_sha1nexte_epu32(a, b) ((__m128i)__builtin_ia32_sha1nexte((__m128i)(a), (__m128i)(b)))
#define _mm_sha1msg1_epu32(a, b) ((__m128i)__builtin_ia32_sha1msg1((__m128i)(a), (__m128i)(b)))
#define _mm_sha1msg2_epu32(a, b) ((__m128i)__builtin_ia32_sha1msg2((__m128i)(a), (__m128i)(b)))
#define _mm_sha256rnds2_epu32(a, b, key) \
  ((__m128i)__builtin_ia32_sha256rnds2((__m128i)(a), (__m128i)(b), (__m128i)(key)))
#define _mm_sha256msg1_epu32(a, b) ((__m128i)__builtin_ia32_sha256msg1((__m128i)(a), (__m128i)(b)))
#define _mm_sha256msg2_epu32(a, b) ((__m128i)__builtin_ia32_sha256msg2((__m128i)(a), (__m128i)(b)))

#endif
