// Filters pixels with a constant mask, and converts back with rounding and saturation.
// run: sharpen(uchar[2048] 0..256, uchar[2048], int 32, int 16) global 32x16 local 16x4
constant float mask[3][3] = {{-0.25f, -0.5f, -0.25f}, {-0.5f, 4, -0.5f}, {-0.25f, -0.5f, -0.25f}};

kernel void sharpen(global const uchar4 *in, global uchar4 *out, int width, int height) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      int2 at = clamp(here + (int2)(dx, dy), (int2)0, (int2)(width, height) - 1);
      sum += convert_float4(in[at.y * width + at.x]) * mask[dy + 1][dx + 1];
    }
  out[here.y * width + here.x] = convert_uchar4_sat_rte(sum);
}
