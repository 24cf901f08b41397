// wyrm's own headers, and a sample of the intrinsics against plain C.
#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <tgmath.h>
#include <unwind.h>
#include <x86intrin.h>
#include <stdnoreturn.h>

static_assert(alignof(max_align_t) == 16 and UINT_MAX == UINT32_MAX and LLONG_MIN < 0, "");
static_assert(sizeof sqrt(1.f) == 4 && sizeof pow(1.f, 2) == 8 && sizeof fabs(1.f * I) == 4, "");

static double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) total += va_arg(list, double);
  va_end(list);
  return total;
}

int main(void) {
  int result;
  assert(ckd_add(&result, INT_MAX, 1) && 1 + DBL_EPSILON > 1);
  assert(sum(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 55);
  assert(FLT_ROUNDS == 1 && !fesetround(FE_UPWARD) && FLT_ROUNDS == 2 && !fesetround(FE_TONEAREST));

  char text[] = "-0123456789abcdef";
  __m128i bytes = _mm_loadu_si128((__m128i *)(text + 1));
  assert(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('a'))) == 1 << 10);
  assert((_mm_cvtsi128_si32(_mm_srli_si128(bytes, 15)) == 'f'));
  assert(_mm_extract_epi16(_mm_slli_si128(bytes, 1), 0) == '0' << 8);
  __m128i words = _mm_shuffle_epi32(_mm_setr_epi32(1, 2, 3, -70000), _MM_SHUFFLE(0, 1, 2, 3));
  assert(_mm_extract_epi16(_mm_packs_epi32(words, words), 0) == 0x8000);
  assert(_mm_cvtsi128_si32(_mm_srai_epi32(words, 4)) == -4375);
  assert(_mm_cvtsi128_si64(_mm_mul_epu32(words, _mm_set1_epi32(2))) == 2L * (unsigned)-70000);

  float lanes[4];
  __m128 roots = _mm_sqrt_ps(_mm_set_ps(16, 9, 4, 1));
  _mm_storeu_ps(lanes, _mm_max_ps(roots, _mm_set1_ps(2.5f)));
  assert(lanes[0] == 2.5f && lanes[3] == 4 && _mm_movemask_ps(_mm_cmpnlt_ps(roots, _mm_set1_ps(3))) == 12);
  assert(_mm_cvtsd_si32(_mm_add_sd(_mm_cvtps_pd(roots), _mm_set_sd(1.5))) == 2);
  assert(_MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST && _tzcnt_u32(0) == 32);
}
