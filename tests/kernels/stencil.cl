// A seven-point stencil in three dimensions, clamped at the faces.
// run: stencil(float[2048] 0..1, float[2048], float 0.4, float 0.1) global 16x16x8 local 8x4x2
static float at(global const float *grid, int x, int y, int z) {
  int width = get_global_size(0), height = get_global_size(1), depth = get_global_size(2);
  x = clamp(x, 0, width - 1);
  y = clamp(y, 0, height - 1);
  z = clamp(z, 0, depth - 1);
  return grid[(z * height + y) * width + x];
}

kernel void stencil(global const float *in, global float *out, float centre, float side) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  float around = at(in, x - 1, y, z) + at(in, x + 1, y, z) + at(in, x, y - 1, z) +
                 at(in, x, y + 1, z) + at(in, x, y, z - 1) + at(in, x, y, z + 1);
  out[(z * get_global_size(1) + y) * get_global_size(0) + x] = centre * at(in, x, y, z) + side * around;
}
