/* BMI1, BMI2, LZCNT and ADX: counting, masking and moving bits, and carries. */

#ifndef __WYRM_BMIINTRIN_H
#define __WYRM_BMIINTRIN_H

#include <xmmintrin.h>

__WYRM_INLINE unsigned _lzcnt_u32(unsigned __a) { return __a ? __builtin_clz(__a) : 32; }
__WYRM_INLINE unsigned _tzcnt_u32(unsigned __a) { return __a ? __builtin_ctz(__a) : 32; }
__WYRM_INLINE unsigned _andn_u32(unsigned __a, unsigned __b) { return ~__a & __b; }
__WYRM_INLINE unsigned _blsi_u32(unsigned __a) { return __a & -__a; }
__WYRM_INLINE unsigned _blsmsk_u32(unsigned __a) { return __a ^ (__a - 1); }
__WYRM_INLINE unsigned _blsr_u32(unsigned __a) { return __a & (__a - 1); }
__WYRM_INLINE unsigned _bzhi_u32(unsigned __a, unsigned __b) {
  return __builtin_ia32_bzhi32(__a, __b);
}
__WYRM_INLINE unsigned _pdep_u32(unsigned __a, unsigned __b) {
  return __builtin_ia32_pdep32(__a, __b);
}
__WYRM_INLINE unsigned _pext_u32(unsigned __a, unsigned __b) {
  return __builtin_ia32_pext32(__a, __b);
}
__WYRM_INLINE unsigned _bextr2_u32(unsigned __a, unsigned __b) {
  return __builtin_ia32_bextr32(__a, __b);
}
__WYRM_INLINE unsigned _bextr_u32(unsigned __a, unsigned __b, unsigned __c) {
  return _bextr2_u32(__a, (__b & 255) | (__c & 255) << 8);
}
__WYRM_INLINE unsigned _mulx_u32(unsigned __a, unsigned __b, unsigned *__c) {
  unsigned long long __product = (unsigned long long)__a * __b;
  *__c = (unsigned)(__product >> 32);
  return (unsigned)__product;
}
__WYRM_INLINE unsigned char _addcarry_u32(unsigned char __a, unsigned __b, unsigned __c, unsigned
    *__d) {
  unsigned long long __wide = (unsigned long long)__b + __c + (__a != 0);
  *__d = (unsigned)__wide;
  return __wide >> 32 & 1;
}
__WYRM_INLINE unsigned char _subborrow_u32(unsigned char __a, unsigned __b, unsigned __c, unsigned
    *__d) {
  unsigned long long __wide = (unsigned long long)__b - __c - (__a != 0);
  *__d = (unsigned)__wide;
  return __wide >> 32 & 1;
}
#define _addcarryx_u32 _addcarry_u32
#define _mm_tzcnt_32 _tzcnt_u32
#define __lzcnt32 _lzcnt_u32
#define __tzcnt_u32 _tzcnt_u32
#define __andn_u32 _andn_u32
#define __blsi_u32 _blsi_u32
#define __blsmsk_u32 _blsmsk_u32
#define __blsr_u32 _blsr_u32
#define __bextr_u32 _bextr2_u32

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
__WYRM_INLINE unsigned long long _bzhi_u64(unsigned long long __a, unsigned long long __b) {
  return __builtin_ia32_bzhi64(__a, __b);
}
__WYRM_INLINE unsigned long long _pdep_u64(unsigned long long __a, unsigned long long __b) {
  return __builtin_ia32_pdep64(__a, __b);
}
__WYRM_INLINE unsigned long long _pext_u64(unsigned long long __a, unsigned long long __b) {
  return __builtin_ia32_pext64(__a, __b);
}
__WYRM_INLINE unsigned long long _bextr2_u64(unsigned long long __a, unsigned long long __b) {
  return __builtin_ia32_bextr64(__a, __b);
}
__WYRM_INLINE unsigned long long _bextr_u64(unsigned long long __a, unsigned __b, unsigned __c) {
  return _bextr2_u64(__a, (__b & 255) | (__c & 255) << 8);
}
__WYRM_INLINE unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned
    long long *__c) {
  __uint128_t __product = (__uint128_t)__a * __b;
  *__c = (unsigned long long)(__product >> 64);
  return (unsigned long long)__product;
}
__WYRM_INLINE unsigned char _addcarry_u64(unsigned char __a, unsigned long long __b, unsigned long
    long __c, unsigned long long *__d) {
  __uint128_t __wide = (__uint128_t)__b + __c + (__a != 0);
  *__d = (unsigned long long)__wide;
  return __wide >> 64 & 1;
}
__WYRM_INLINE unsigned char _subborrow_u64(unsigned char __a, unsigned long long __b, unsigned long
    long __c, unsigned long long *__d) {
  __uint128_t __wide = (__uint128_t)__b - __c - (__a != 0);
  *__d = (unsigned long long)__wide;
  return __wide >> 64 & 1;
}
#define _addcarryx_u64 _addcarry_u64
#define _mm_tzcnt_64 _tzcnt_u64
#define __lzcnt64 _lzcnt_u64
#define __tzcnt_u64 _tzcnt_u64
#define __andn_u64 _andn_u64
#define __blsi_u64 _blsi_u64
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u64 _blsr_u64
#define __bextr_u64 _bextr2_u64

__WYRM_INLINE unsigned short _tzcnt_u16(unsigned short __a) {
  return __a ? __builtin_ctz(__a) : 16;
}
#define __tzcnt_u16 _tzcnt_u16

#endif
