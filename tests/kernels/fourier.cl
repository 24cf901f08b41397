// A radix-2 Fourier transform of 128 points in each group.
// run: fourier(float[512] -1..1) global 128 local 64
// tolerance: 1e-4
static float2 times(float2 a, float2 b) { return a.xx * b + a.yy * (float2)(-b.y, b.x); }

kernel void fourier(global float2 *data) {
  local float2 work[128];
  int id = get_local_id(0);
  data += 128 * get_group_id(0);
  float2 a = data[id], b = data[id + 64];
  for (int span = 1; span < 128; span *= 2) {
    int k = id & (span - 1);
    float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
    b = times(b, (float2)(cosine, sine));
    work[2 * id - k] = a + b;
    work[2 * id - k + span] = a - b;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = work[id];
    b = work[id + 64];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[id] = a;
  data[id + 64] = b;
}
