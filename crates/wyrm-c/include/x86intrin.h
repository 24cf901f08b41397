/* All the intrinsics that wyrm has. */

#ifndef __WYRM_X86INTRIN_H
#define __WYRM_X86INTRIN_H

#include <immintrin.h>

__WYRM_INLINE unsigned long long __rdtsc(void) { return __builtin_readcyclecounter(); }
#define _rdtsc __rdtsc
__WYRM_INLINE int _bswap(int __a) { return (int)__builtin_bswap32((unsigned)__a); }
__WYRM_INLINE long long _bswap64(long long __a) {
  return (long long)__builtin_bswap64((unsigned long long)__a);
}

#endif
