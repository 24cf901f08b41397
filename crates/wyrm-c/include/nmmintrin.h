/* SSE4.2, which shares a header with SSE4.1. */

#ifndef __WYRM_NMMINTRIN_H
#define __WYRM_NMMINTRIN_H

#include <smmintrin.h>

#endif
