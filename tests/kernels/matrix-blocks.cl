// A matrix product in which each item keeps an 8 by 8 block in registers.
// run: blocks(float[1024] -1..1, float[1024] -1..1, float[4096], int 64, int 16) global 8x8 local 8x8
kernel void blocks(global const float *a, global const float *b, global float *c, int n, int depth) {
  int column = 8 * get_global_id(0), row = 8 * get_global_id(1);
  float sums[8][8] = {{0}};
  for (int k = 0; k < depth; k++) {
    float left[8], right[8];
    vstore8(vload8(0, a + k * n + row), 0, left);
    vstore8(vload8(0, b + k * n + column), 0, right);
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++)
        sums[i][j] = mad(left[i], right[j], sums[i][j]);
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      c[(row + i) * n + column + j] = sums[i][j];
}
