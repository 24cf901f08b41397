// A matrix product through tiles in local memory.
// run: product(float[1536] -1..1, float[1536] -1..1, float[1024], int 32, int 48) global 32x32 local 16x16
#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void product(global const float *restrict a, global const float *restrict b,
                    global float *restrict c, int width, int depth) {
  local float left[TILE][TILE], right[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < depth; start += TILE) {
    left[y][x] = a[row * depth + start + x];
    right[y][x] = b[(start + y) * width + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * width + column] = sum;
}
