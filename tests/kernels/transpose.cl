// Transposes a matrix through a padded tile.
// run: transpose(float[1536] -9..9, float[1536], uint 48, uint 32) global 48x32 local 16x16
kernel void transpose(global const float *in, global float *out, uint width, uint height) {
  local float tile[16][17];
  uint x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * width + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * height + get_group_id(1) * 16 + x] = tile[x][y];
}
