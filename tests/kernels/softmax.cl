// Softmax of rows that are stored as halves.
// run: softmax(half[1024] -4..4, half[1024], int 256) global 256 local 64
// tolerance: 2e-3
static float across(local float *shared, float value, bool wants_maximum) {
  int id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[id] = value;
  for (int step = 32; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      shared[id] = wants_maximum ? fmax(shared[id], shared[id + step]) : shared[id] + shared[id + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return shared[0];
}

kernel void softmax(global const half *in, global half *out, int width) {
  local float shared[64];
  size_t at = get_group_id(0) * width / 4 + get_local_id(0);
  float4 x = vload_half4(at, in);
  float2 pairs = fmax(x.even, x.odd);
  x = exp(x - across(shared, fmax(pairs.x, pairs.y), true));
  vstore_half4(64 * x / across(shared, dot(x, (float4)1), false), at, out);
}
