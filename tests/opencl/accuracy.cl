// Each division and square root is only as exact as OpenCL asks.
// run: quick(float[64] 1..9, double[64] 1..9) global 32 local 32
kernel void quick(global float *f, global double *d) {
  size_t i = 2 * get_global_id(0);
  f[i] = sqrt(f[i]) / f[i + 1]; // ptx: div.full.f32
                                // ptx: sqrt.approx.f32
  d[i] = sqrt(d[i]) / d[i + 1]; // ptx: div.rn.f64
                                // ptx: sqrt.rn.f64
}
