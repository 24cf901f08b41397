// Hints decide which loops with a constant count are unrolled.
// run: sums(int[64], int[256] 0..99) global 4 local 4
#define ROUNDS 150

kernel void sums(global int *out, global const int *in) {
  int id = get_global_id(0), a = 0, b = 0, c = 0, d = 0, i = 0;
#pragma unroll ROUNDS
  for (int i = 0; i < ROUNDS; i++)
    a = a * id + in[i]; // ptx: +596]
#pragma unroll
  for (int i = 0; i < 2; i++)
    __attribute__((opencl_unroll_hint(1))) for (int j = 0; j < 4; j++)
      b = b * id + in[200 + j]; // ptx-not: +812]
#pragma nounroll
  for (int i = 0; i < 4; i++)
    c = c * id + in[210 + i]; // ptx-not: +852]
#pragma nounroll
  do
    d = d * id + in[220 + i]; // ptx-not: +892]
  while (++i < 4);
  out[id] = a ^ b ^ c ^ d;
}
