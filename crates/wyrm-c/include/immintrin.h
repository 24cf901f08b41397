/* All the intrinsics that wyrm has: those of x86-64-v3, AES, PCLMUL and SHA. */

#ifndef __WYRM_IMMINTRIN_H
#define __WYRM_IMMINTRIN_H

#include <avx2intrin.h>
#include <bmiintrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#include <shaintrin.h>
#include <wmmintrin.h>

#endif
