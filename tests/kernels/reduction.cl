// A tree reduction in local memory that the host allocates.
// run: reduce(float[4000] -1..1, float[4], local 512, uint 4000) global 512 local 128
// tolerance: 1e-4
kernel void reduce(global const float *in, global float *out, local float *partial, uint n) {
  uint id = get_local_id(0);
  float sum = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
    sum += in[i];
  partial[id] = sum;
  for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      partial[id] += partial[id + step];
  }
  if (id == 0)
    out[get_group_id(0)] = partial[0];
}
