/* SSE: vectors of four floats. The intrinsics that work on MMX registers are left out. */

#ifndef __WYRM_XMMINTRIN_H
#define __WYRM_XMMINTRIN_H

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

#define __WYRM_INLINE static __inline__ __attribute__((__always_inline__, __nodebug__))
#define __WYRM_VECTOR(...) __attribute__((__vector_size__(16), __VA_ARGS__))
/* The object of some type at an address, whatever its alignment and declared type. */
#define __WYRM_AT(type, address) \
  (((struct __attribute__((__packed__, __may_alias__)) { type __value; } *)(address))->__value)

typedef float __m128 __WYRM_VECTOR(__may_alias__);
typedef float __m128_u __WYRM_VECTOR(__may_alias__, __aligned__(1));
typedef long long __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef float __v4sf __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));

/* Arithmetic and logic. The scalar forms keep the upper lanes of the first operand. */
__WYRM_INLINE __m128 _mm_add_ps(__m128 __a, __m128 __b) { return __a + __b; }
__WYRM_INLINE __m128 _mm_add_ss(__m128 __a, __m128 __b) { __a[0] += __b[0]; return __a; }
__WYRM_INLINE __m128 _mm_sub_ps(__m128 __a, __m128 __b) { return __a - __b; }
__WYRM_INLINE __m128 _mm_sub_ss(__m128 __a, __m128 __b) { __a[0] -= __b[0]; return __a; }
__WYRM_INLINE __m128 _mm_mul_ps(__m128 __a, __m128 __b) { return __a * __b; }
__WYRM_INLINE __m128 _mm_mul_ss(__m128 __a, __m128 __b) { __a[0] *= __b[0]; return __a; }
__WYRM_INLINE __m128 _mm_div_ps(__m128 __a, __m128 __b) { return __a / __b; }
__WYRM_INLINE __m128 _mm_div_ss(__m128 __a, __m128 __b) { __a[0] /= __b[0]; return __a; }
__WYRM_INLINE __m128 _mm_min_ps(__m128 __a, __m128 __b) { return __builtin_ia32_minps(__a, __b); }
__WYRM_INLINE __m128 _mm_min_ss(__m128 __a, __m128 __b) { return __builtin_ia32_minss(__a, __b); }
__WYRM_INLINE __m128 _mm_max_ps(__m128 __a, __m128 __b) { return __builtin_ia32_maxps(__a, __b); }
__WYRM_INLINE __m128 _mm_max_ss(__m128 __a, __m128 __b) { return __builtin_ia32_maxss(__a, __b); }
__WYRM_INLINE __m128 _mm_sqrt_ps(__m128 __a) { return __builtin_elementwise_sqrt(__a); }
__WYRM_INLINE __m128 _mm_sqrt_ss(__m128 __a) {
  __a[0] = __builtin_elementwise_sqrt(__a[0]); return __a;
}
__WYRM_INLINE __m128 _mm_and_ps(__m128 __a, __m128 __b) {
  return (__m128)((__v2du)__a & (__v2du)__b);
}
__WYRM_INLINE __m128 _mm_andnot_ps(__m128 __a, __m128 __b) {
  return (__m128)(~(__v2du)__a & (__v2du)__b);
}
__WYRM_INLINE __m128 _mm_or_ps(__m128 __a, __m128 __b) {
  return (__m128)((__v2du)__a | (__v2du)__b);
}
__WYRM_INLINE __m128 _mm_xor_ps(__m128 __a, __m128 __b) {
  return (__m128)((__v2du)__a ^ (__v2du)__b);
}

/* Comparisons */
__WYRM_INLINE __m128 _mm_move_ss(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 4, 1, 2, 3);
}
__WYRM_INLINE __m128 _mm_cmpeq_ps(__m128 __a, __m128 __b) { return (__m128)(__a == __b); }
__WYRM_INLINE __m128 _mm_cmplt_ps(__m128 __a, __m128 __b) { return (__m128)(__a < __b); }
__WYRM_INLINE __m128 _mm_cmple_ps(__m128 __a, __m128 __b) { return (__m128)(__a <= __b); }
__WYRM_INLINE __m128 _mm_cmpgt_ps(__m128 __a, __m128 __b) { return (__m128)(__a > __b); }
__WYRM_INLINE __m128 _mm_cmpge_ps(__m128 __a, __m128 __b) { return (__m128)(__a >= __b); }
__WYRM_INLINE __m128 _mm_cmpneq_ps(__m128 __a, __m128 __b) { return (__m128)(__a != __b); }
__WYRM_INLINE __m128 _mm_cmpnlt_ps(__m128 __a, __m128 __b) { return (__m128)~(__a < __b); }
__WYRM_INLINE __m128 _mm_cmpnle_ps(__m128 __a, __m128 __b) { return (__m128)~(__a <= __b); }
__WYRM_INLINE __m128 _mm_cmpngt_ps(__m128 __a, __m128 __b) { return (__m128)~(__a > __b); }
__WYRM_INLINE __m128 _mm_cmpnge_ps(__m128 __a, __m128 __b) { return (__m128)~(__a >= __b); }
__WYRM_INLINE __m128 _mm_cmpord_ps(__m128 __a, __m128 __b) {
  return (__m128)((__a == __a) & (__b == __b));
}
__WYRM_INLINE __m128 _mm_cmpunord_ps(__m128 __a, __m128 __b) {
  return (__m128)((__a != __a) | (__b != __b));
}
__WYRM_INLINE __m128 _mm_cmpeq_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 0);
}
__WYRM_INLINE __m128 _mm_cmplt_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 1);
}
__WYRM_INLINE __m128 _mm_cmple_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 2);
}
__WYRM_INLINE __m128 _mm_cmpgt_ss(__m128 __a, __m128 __b) {
  return _mm_move_ss(__a, _mm_cmplt_ss(__b, __a));
}
__WYRM_INLINE __m128 _mm_cmpge_ss(__m128 __a, __m128 __b) {
  return _mm_move_ss(__a, _mm_cmple_ss(__b, __a));
}
__WYRM_INLINE __m128 _mm_cmpneq_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 4);
}
__WYRM_INLINE __m128 _mm_cmpnlt_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 5);
}
__WYRM_INLINE __m128 _mm_cmpnle_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 6);
}
__WYRM_INLINE __m128 _mm_cmpngt_ss(__m128 __a, __m128 __b) {
  return _mm_move_ss(__a, _mm_cmpnlt_ss(__b, __a));
}
__WYRM_INLINE __m128 _mm_cmpnge_ss(__m128 __a, __m128 __b) {
  return _mm_move_ss(__a, _mm_cmpnle_ss(__b, __a));
}
__WYRM_INLINE __m128 _mm_cmpord_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 7);
}
__WYRM_INLINE __m128 _mm_cmpunord_ss(__m128 __a, __m128 __b) {
  return __builtin_ia32_cmpss(__a, __b, 3);
}
__WYRM_INLINE int _mm_comieq_ss(__m128 __a, __m128 __b) { return __a[0] == __b[0]; }
__WYRM_INLINE int _mm_comilt_ss(__m128 __a, __m128 __b) { return __a[0] < __b[0]; }
__WYRM_INLINE int _mm_comile_ss(__m128 __a, __m128 __b) { return __a[0] <= __b[0]; }
__WYRM_INLINE int _mm_comigt_ss(__m128 __a, __m128 __b) { return __a[0] > __b[0]; }
__WYRM_INLINE int _mm_comige_ss(__m128 __a, __m128 __b) { return __a[0] >= __b[0]; }
__WYRM_INLINE int _mm_comineq_ss(__m128 __a, __m128 __b) { return __a[0] != __b[0]; }
#define _mm_ucomieq_ss _mm_comieq_ss
#define _mm_ucomilt_ss _mm_comilt_ss
#define _mm_ucomile_ss _mm_comile_ss
#define _mm_ucomigt_ss _mm_comigt_ss
#define _mm_ucomige_ss _mm_comige_ss
#define _mm_ucomineq_ss _mm_comineq_ss
__WYRM_INLINE int _mm_movemask_ps(__m128 __a) { return __builtin_ia32_movmskps(__a); }

/* Conversions of the first lane */
__WYRM_INLINE float _mm_cvtss_f32(__m128 __a) { return __a[0]; }
__WYRM_INLINE int _mm_cvtss_si32(__m128 __a) { return __builtin_ia32_cvtss2si(__a); }
__WYRM_INLINE int _mm_cvttss_si32(__m128 __a) { return __builtin_ia32_cvttss2si(__a); }
__WYRM_INLINE __m128 _mm_cvtsi32_ss(__m128 __a, int __b) { __a[0] = __b; return __a; }
__WYRM_INLINE long long _mm_cvtss_si64(__m128 __a) { return __builtin_ia32_cvtss2si64(__a); }
__WYRM_INLINE long long _mm_cvttss_si64(__m128 __a) { return __builtin_ia32_cvttss2si64(__a); }
__WYRM_INLINE __m128 _mm_cvtsi64_ss(__m128 __a, long long __b) { __a[0] = __b; return __a; }

/* Making, loading, storing and shuffling */
__WYRM_INLINE __m128 _mm_setzero_ps(void) { return (__m128){0}; }
#define _mm_undefined_ps _mm_setzero_ps
__WYRM_INLINE __m128 _mm_set_ss(float __a) { return (__m128){__a}; }
__WYRM_INLINE __m128 _mm_set1_ps(float __a) { return (__m128){__a, __a, __a, __a}; }
__WYRM_INLINE __m128 _mm_set_ps(float __a, float __b, float __c, float __d) {
  return (__m128){__d, __c, __b, __a};
}
__WYRM_INLINE __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) {
  return (__m128){__a, __b, __c, __d};
}
__WYRM_INLINE __m128 _mm_load_ps(const float *__a) { return *(const __m128 *)__a; }
__WYRM_INLINE __m128 _mm_loadu_ps(const float *__a) { return *(const __m128_u *)__a; }
__WYRM_INLINE __m128 _mm_load_ss(const float *__a) { return _mm_set_ss(__WYRM_AT(float, __a)); }
__WYRM_INLINE __m128 _mm_load1_ps(const float *__a) { return _mm_set1_ps(__WYRM_AT(float, __a)); }
__WYRM_INLINE __m128 _mm_loadr_ps(const float *__a) {
  __m128 __v = _mm_load_ps(__a); return __builtin_shufflevector(__v, __v, 3, 2, 1, 0);
}
__WYRM_INLINE void _mm_store_ps(float *__a, __m128 __b) { *(__m128 *)__a = __b; }
__WYRM_INLINE void _mm_storeu_ps(float *__a, __m128 __b) { *(__m128_u *)__a = __b; }
__WYRM_INLINE void _mm_store_ss(float *__a, __m128 __b) { __WYRM_AT(float, __a) = __b[0]; }
__WYRM_INLINE void _mm_store1_ps(float *__a, __m128 __b) { _mm_store_ps(__a, _mm_set1_ps(__b[0])); }
__WYRM_INLINE void _mm_storer_ps(float *__a, __m128 __b) {
  _mm_store_ps(__a, __builtin_shufflevector(__b, __b, 3, 2, 1, 0));
}
__WYRM_INLINE void _mm_stream_ps(void *__a, __m128 __b) {
  __builtin_nontemporal_store(__b, (__m128 *)__a);
}
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps
__WYRM_INLINE __m128 _mm_unpacklo_ps(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 0, 4, 1, 5);
}
__WYRM_INLINE __m128 _mm_unpackhi_ps(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 2, 6, 3, 7);
}
__WYRM_INLINE __m128 _mm_movehl_ps(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 6, 7, 2, 3);
}
__WYRM_INLINE __m128 _mm_movelh_ps(__m128 __a, __m128 __b) {
  return __builtin_shufflevector(__a, __b, 0, 1, 4, 5);
}
__WYRM_INLINE __m128 _mm_loadl_pi(__m128 __a, const __m64 *__b) {
  __v2du __v = (__v2du)__a; __v[0] = __WYRM_AT(long long, __b); return (__m128)__v;
}
__WYRM_INLINE void _mm_storel_pi(__m64 *__a, __m128 __b) {
  __WYRM_AT(long long, __a) = ((__v2du)__b)[0];
}
__WYRM_INLINE __m128 _mm_loadh_pi(__m128 __a, const __m64 *__b) {
  __v2du __v = (__v2du)__a; __v[1] = __WYRM_AT(long long, __b); return (__m128)__v;
}
__WYRM_INLINE void _mm_storeh_pi(__m64 *__a, __m128 __b) {
  __WYRM_AT(long long, __a) = ((__v2du)__b)[1];
}
#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _mm_shuffle_ps(a, b, imm8) \
  ((__m128)__builtin_shufflevector((__m128)(a), (__m128)(b), (imm8) & 3, (imm8) >> 2 & 3, \
                                   4 + ((imm8) >> 4 & 3), 4 + ((imm8) >> 6 & 3)))
#define _MM_TRANSPOSE4_PS(a, b, c, d) \
  do { \
    __m128 __low_ab = _mm_unpacklo_ps(a, b), __high_ab = _mm_unpackhi_ps(a, b); \
    __m128 __low_cd = _mm_unpacklo_ps(c, d), __high_cd = _mm_unpackhi_ps(c, d); \
    (a) = _mm_movelh_ps(__low_ab, __low_cd), (b) = _mm_movehl_ps(__low_cd, __low_ab); \
    (c) = _mm_movelh_ps(__high_ab, __high_cd), (d) = _mm_movehl_ps(__high_cd, __high_ab); \
  } while (0)
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss

/* Approximations */
__WYRM_INLINE __m128 _mm_rcp_ps(__m128 __a) { return __builtin_ia32_rcpps(__a); }
__WYRM_INLINE __m128 _mm_rcp_ss(__m128 __a) { return __builtin_ia32_rcpss(__a); }
__WYRM_INLINE __m128 _mm_rsqrt_ps(__m128 __a) { return __builtin_ia32_rsqrtps(__a); }
__WYRM_INLINE __m128 _mm_rsqrt_ss(__m128 __a) { return __builtin_ia32_rsqrtss(__a); }

/* Caches and the control register */
#define _MM_HINT_NTA 0
#define _MM_HINT_T2 1
#define _MM_HINT_T1 2
#define _MM_HINT_T0 3
#define _MM_HINT_ET1 6
#define _MM_HINT_ET0 7
#define _mm_prefetch(address, hint) __builtin_prefetch((const void *)(address), (hint) >> 2 & 1, (hint) & 3)
__WYRM_INLINE void _mm_sfence(void) { __builtin_ia32_sfence(); }
__WYRM_INLINE void _mm_pause(void) { __builtin_ia32_pause(); }
__WYRM_INLINE unsigned _mm_getcsr(void) {
  unsigned __csr; __builtin_ia32_stmxcsr(&__csr); return __csr;
}
__WYRM_INLINE void _mm_setcsr(unsigned __a) { __builtin_ia32_ldmxcsr(&__a); }
#define _MM_EXCEPT_INVALID 0x0001u
#define _MM_EXCEPT_DENORM 0x0002u
#define _MM_EXCEPT_DIV_ZERO 0x0004u
#define _MM_EXCEPT_OVERFLOW 0x0008u
#define _MM_EXCEPT_UNDERFLOW 0x0010u
#define _MM_EXCEPT_INEXACT 0x0020u
#define _MM_EXCEPT_MASK 0x003fu
#define _MM_MASK_INVALID 0x0080u
#define _MM_MASK_DENORM 0x0100u
#define _MM_MASK_DIV_ZERO 0x0200u
#define _MM_MASK_OVERFLOW 0x0400u
#define _MM_MASK_UNDERFLOW 0x0800u
#define _MM_MASK_INEXACT 0x1000u
#define _MM_MASK_MASK 0x1f80u
#define _MM_ROUND_NEAREST 0x0000u
#define _MM_ROUND_DOWN 0x2000u
#define _MM_ROUND_UP 0x4000u
#define _MM_ROUND_TOWARD_ZERO 0x6000u
#define _MM_ROUND_MASK 0x6000u
#define _MM_FLUSH_ZERO_ON 0x8000u
#define _MM_FLUSH_ZERO_OFF 0x0000u
#define _MM_FLUSH_ZERO_MASK 0x8000u
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))

#include <emmintrin.h>

#endif
