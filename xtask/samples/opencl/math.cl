// A kernel for each row of math.h. Each item has four numbers of type T: x, y, n and the result.
#define F(name, call, reference, limit)       \
  kernel void sweep_##name(global T *items) { \
    items += 4 * get_global_id(0);            \
    T x = items[0], y = items[1], out;        \
    int n = items[2], number;                 \
    items[3] = call;                          \
  }
#include "math.h"
