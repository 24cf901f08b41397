/* All the vector intrinsics that wyrm has, and those for counting and moving bits. */

#ifndef __WYRM_IMMINTRIN_H
#define __WYRM_IMMINTRIN_H

#include <wmmintrin.h>

__WYRM_INLINE int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__WYRM_INLINE unsigned _lzcnt_u32(unsigned __a) { return __a ? __builtin_clz(__a) : 32; }
__WYRM_INLINE unsigned _tzcnt_u32(unsigned __a) { return __a ? __builtin_ctz(__a) : 32; }
__WYRM_INLINE unsigned _andn_u32(unsigned __a, unsigned __b) { return ~__a & __b; }
__WYRM_INLINE unsigned _blsi_u32(unsigned __a) { return __a & -__a; }
__WYRM_INLINE unsigned _blsmsk_u32(unsigned __a) { return __a ^ (__a - 1); }
__WYRM_INLINE unsigned _blsr_u32(unsigned __a) { return __a & (__a - 1); }
#define _bzhi_u32(a, b) ((unsigned)__builtin_ia32_bzhi32(a, b))
#define _pdep_u32(a, b) ((unsigned)__builtin_ia32_pdep32(a, b))
#define _pext_u32(a, b) ((unsigned)__builtin_ia32_pext32(a, b))
#define _bextr_u32(a, start, length) ((unsigned)__builtin_ia32_bextr32(a, ((start) & 255) | ((length) & 255) << 8))

__WYRM_INLINE long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }
__WYRM_INLINE unsigned long long _lzcnt_u64(unsigned long long __a) {
  return __a ? __builtin_clzll(__a) : 64;
}
__WYRM_INLINE unsigned long long _tzcnt_u64(unsigned long long __a) {
  return __a ? __builtin_ctzll(__a) : 64;
}
__WYRM_INLINE unsigned long long _andn_u64(unsigned long long __a, unsigned long long __b) {
  return ~__a & __b;
}
__WYRM_INLINE unsigned long long _blsi_u64(unsigned long long __a) { return __a & -__a; }
__WYRM_INLINE unsigned long long _blsmsk_u64(unsigned long long __a) { return __a ^ (__a - 1); }
__WYRM_INLINE unsigned long long _blsr_u64(unsigned long long __a) { return __a & (__a - 1); }
#define _bzhi_u64(a, b) ((unsigned long long)__builtin_ia32_bzhi64(a, b))
#define _pdep_u64(a, b) ((unsigned long long)__builtin_ia32_pdep64(a, b))
#define _pext_u64(a, b) ((unsigned long long)__builtin_ia32_pext64(a, b))
#define _bextr_u64(a, start, length) ((unsigned long long)__builtin_ia32_bextr64(a, ((start) & 255) | ((length) & 255) << 8))

#endif
