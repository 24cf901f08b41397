/* Memory that is aligned for vectors. */

#ifndef __WYRM_MM_MALLOC_H
#define __WYRM_MM_MALLOC_H

#include <stdlib.h>

extern int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __align) {
  void *__memory;
  if (__align < sizeof __memory) return malloc(__size);
  return posix_memalign(&__memory, __align, __size) ? 0 : __memory;
}

static __inline__ void _mm_free(void *__memory) { free(__memory); }

#endif
