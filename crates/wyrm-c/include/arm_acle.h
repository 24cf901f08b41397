/* The Arm C Language Extensions for general registers: hints, barriers, bits, CRC and rounding. */

#ifndef __ARM_ACLE_H
#define __ARM_ACLE_H

#include <stdint.h>

#define __WYRM_ACLE static __inline__ __attribute__((__always_inline__, __nodebug__))

#define __WYRM_HINT(name) \
  __WYRM_ACLE void __##name(void) { __asm__ __volatile__(#name ::: "memory"); }
__WYRM_HINT(nop)
__WYRM_HINT(yield)
__WYRM_HINT(wfe)
__WYRM_HINT(wfi)
__WYRM_HINT(sev)
__WYRM_HINT(sevl)

#define __dmb(scope) (__extension__({ __asm__ __volatile__("dmb %0" :: "n"(scope) : "memory"); }))
#define __dsb(scope) (__extension__({ __asm__ __volatile__("dsb %0" :: "n"(scope) : "memory"); }))
#define __isb(scope) (__extension__({ __asm__ __volatile__("isb %0" :: "n"(scope) : "memory"); }))

#define __pld(address) __builtin_prefetch(address)
#define __pldx(kind, level, policy, address) __builtin_prefetch(address, kind, (policy) ? 0 : 3 - (level))

#define __arm_rsr64(name) \
  (__extension__({ uint64_t __r; __asm__ __volatile__("mrs %0, " name : "=r"(__r)); __r; }))
#define __arm_wsr64(name, value) \
  (__extension__({ __asm__ __volatile__("msr " name ", %0" :: "r"((uint64_t)(value))); }))
#define __arm_rsr(name) ((uint32_t)__arm_rsr64(name))
#define __arm_rsrp(name) ((void *)__arm_rsr64(name))
#define __arm_wsr(name, value) __arm_wsr64(name, (uint32_t)(value))
#define __arm_wsrp(name, value) __arm_wsr64(name, (const void *)(value))

/* One instruction, whose operands are named with these modifiers. */
#define __WYRM_UNARY(R, name, T, out, in, text) \
  __WYRM_ACLE R name(T __a) { R __r; __asm__(text : out(__r) : in(__a)); return __r; }

#define __WYRM_BITS(suffix, T, bits, width) \
  __WYRM_ACLE T __ror##suffix(T __a, uint32_t __n) { return __builtin_rotateright##bits(__a, __n); } \
  __WYRM_ACLE unsigned __clz##suffix(T __a) { return __builtin_clzg(__a, bits); } \
  __WYRM_ACLE T __rev##suffix(T __a) { return __builtin_bswap##bits(__a); } \
  __WYRM_ACLE T __rbit##suffix(T __a) { return __builtin_bitreverse##bits(__a); } \
  __WYRM_UNARY(unsigned, __cls##suffix, T, "=r", "r", "cls %" width "0, %" width "1") \
  __WYRM_UNARY(T, __rev16##suffix, T, "=r", "r", "rev16 %" width "0, %" width "1")
__WYRM_BITS(, uint32_t, 32, "w")
__WYRM_BITS(l, unsigned long, 64, "x")
__WYRM_BITS(ll, uint64_t, 64, "x")
__WYRM_ACLE int16_t __revsh(int16_t __a) { return (int16_t)__builtin_bswap16((uint16_t)__a); }

#define __WYRM_CRC(name, T, text) \
  __WYRM_ACLE uint32_t name(uint32_t __a, T __b) { \
    __asm__(text : "=r"(__a) : "r"(__a), "r"(__b)); \
    return __a; \
  }
#define __WYRM_CRCS(kind) \
  __WYRM_CRC(__##kind##b, uint8_t, #kind "b %w0, %w1, %w2") \
  __WYRM_CRC(__##kind##h, uint16_t, #kind "h %w0, %w1, %w2") \
  __WYRM_CRC(__##kind##w, uint32_t, #kind "w %w0, %w1, %w2") \
  __WYRM_CRC(__##kind##d, uint64_t, #kind "x %w0, %w1, %x2")
__WYRM_CRCS(crc32)
__WYRM_CRCS(crc32c)

#define __WYRM_ROUND(name) \
  __WYRM_UNARY(float, __##name##f, float, "=w", "w", "f" #name " %s0, %s1") \
  __WYRM_UNARY(double, __##name, double, "=w", "w", "f" #name " %d0, %d1")
__WYRM_ROUND(rint32z)
__WYRM_ROUND(rint32x)
__WYRM_ROUND(rint64z)
__WYRM_ROUND(rint64x)

__WYRM_ACLE int32_t __jcvt(double __a) {
  int32_t __r;
  __asm__("fjcvtzs %w0, %d1" : "=r"(__r) : "w"(__a) : "cc");
  return __r;
}

#undef __WYRM_ROUND
#undef __WYRM_CRCS
#undef __WYRM_CRC
#undef __WYRM_BITS
#undef __WYRM_UNARY
#undef __WYRM_HINT
#undef __WYRM_ACLE

#endif
