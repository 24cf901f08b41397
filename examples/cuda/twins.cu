// The kernels of kernels.cl, in CUDA C.
#define TILE 16
#define KERNEL(name) extern "C" __global__ void name(const float *__restrict__ in, float *__restrict__ out, int n)
#define GLOBAL_ID(axis) (int)(blockIdx.axis * blockDim.axis + threadIdx.axis)

KERNEL(saxpy) {
  int i = GLOBAL_ID(y) * n + GLOBAL_ID(x);
  out[i] = 2.5f * in[i] + in[n * n - 1 - i];
}

KERNEL(stencil) {
  int x = GLOBAL_ID(x), y = GLOBAL_ID(y);
  float around = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                 in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x];
  out[y * n + x] = 0.6f * in[y * n + x] + 0.1f * around;
}

KERNEL(square) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, column = GLOBAL_ID(x), row = GLOBAL_ID(y);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = in[row * n + start + x];
    right[y][x] = in[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

KERNEL(potential) {
  int x = GLOBAL_ID(x), y = GLOBAL_ID(y);
  float sum = 0;
  for (int other = 0; other < n; other++) {
    float apart = other - x;
    sum += in[y * n + other] * rsqrtf(apart * apart + 1);
  }
  out[y * n + x] = sum;
}

KERNEL(fraction) {
  int i = GLOBAL_ID(y) * n + GLOBAL_ID(x);
  float x = in[i] + 1, value = x;
  for (int depth = n / 16; depth > 0; depth--)
    value = x + depth / value;
  out[i] = value;
}
