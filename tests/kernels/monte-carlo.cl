// Random walks from a 64-bit generator, with normal steps in doubles.
// run: walk(ulong[64] 1..9000000000000000000, double[64], int 8) global 64 local 32
// tolerance: 1e-12
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double uniform(ulong *state) {
  ulong z = *state += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return ((z ^ z >> 31) >> 11 | 1) * 0x1p-53;
}

kernel void walk(global ulong *seeds, global double *prices, int steps) {
  ulong state = seeds[get_global_id(0)];
  double price = 1;
  for (int i = 0; i < steps; i++) {
    double radius = sqrt(-2 * log(uniform(&state)));
    price *= exp(0.1 * radius * cos(2 * M_PI * uniform(&state)));
  }
  seeds[get_global_id(0)] = state;
  prices[get_global_id(0)] = price;
}
