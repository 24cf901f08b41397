/* The types of NEON. The compiler declares each intrinsic when a program first uses it. */

#ifndef __ARM_NEON_H
#define __ARM_NEON_H

#include <stdint.h>

typedef __fp16 float16_t;
typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
typedef __uint128_t poly128_t;

#define __WYRM_VECTORS(lane, name, bytes) \
  typedef lane name##_t __attribute__((__vector_size__(bytes))); \
  typedef struct name##x2_t { name##_t val[2]; } name##x2_t; \
  typedef struct name##x3_t { name##_t val[3]; } name##x3_t; \
  typedef struct name##x4_t { name##_t val[4]; } name##x4_t;
#define __WYRM_LANE(kind, bits, half, whole) \
  __WYRM_VECTORS(kind##bits##_t, kind##bits##x##half, 8) \
  __WYRM_VECTORS(kind##bits##_t, kind##bits##x##whole, 16)

__WYRM_LANE(int, 8, 8, 16)
__WYRM_LANE(int, 16, 4, 8)
__WYRM_LANE(int, 32, 2, 4)
__WYRM_LANE(int, 64, 1, 2)
__WYRM_LANE(uint, 8, 8, 16)
__WYRM_LANE(uint, 16, 4, 8)
__WYRM_LANE(uint, 32, 2, 4)
__WYRM_LANE(uint, 64, 1, 2)
__WYRM_LANE(float, 16, 4, 8)
__WYRM_LANE(float, 32, 2, 4)
__WYRM_LANE(float, 64, 1, 2)
__WYRM_LANE(poly, 8, 8, 16)
__WYRM_LANE(poly, 16, 4, 8)
__WYRM_LANE(poly, 64, 1, 2)

#undef __WYRM_LANE
#undef __WYRM_VECTORS

#endif
