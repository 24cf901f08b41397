// Five kernels for host.c. Each makes an n by n grid of numbers from another, with one work-item for
// each number, in groups of TILE by TILE. twins.cu has the same five in CUDA C.
//
// The tests run them on emulators, with these launches:
// run: saxpy(float[1024] 0..1, float[1024], int 32) global 32x32 local 16x16
// run: stencil(float[1024] 0..1, float[1024], int 32) global 32x32 local 16x16
// run: square(float[1024] 0..1, float[1024], int 32) global 32x32 local 16x16
// run: potential(float[1024] 0..1, float[1024], int 32) global 32x32 local 16x16
// run: fraction(float[1024] 0..1, float[1024], int 32) global 32x32 local 16x16
#define TILE 16

kernel void saxpy(global const float *restrict in, global float *restrict out, int n) {
  int i = get_global_id(1) * n + get_global_id(0);
  out[i] = 2.5f * in[i] + in[n * n - 1 - i];
}

kernel void stencil(global const float *restrict in, global float *restrict out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float around = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                 in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x];
  out[y * n + x] = 0.6f * in[y * n + x] + 0.1f * around;
}

// The grid times itself, through tiles in local memory.
kernel void square(global const float *restrict in, global float *restrict out, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = in[row * n + start + x];
    right[y][x] = in[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

// The potential at each point from the charges in its row.
kernel void potential(global const float *restrict in, global float *restrict out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int other = 0; other < n; other++) {
    float apart = other - x;
    sum += in[y * n + other] * rsqrt(apart * apart + 1);
  }
  out[y * n + x] = sum;
}

// A continued fraction, which is nearly all division.
kernel void fraction(global const float *restrict in, global float *restrict out, int n) {
  int i = get_global_id(1) * n + get_global_id(0);
  float x = in[i] + 1, value = x;
  for (int depth = n / 16; depth > 0; depth--)
    value = x + depth / value;
  out[i] = value;
}
