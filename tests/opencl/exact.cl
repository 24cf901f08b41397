// with: exact
// tolerance: 0
// run: exact(float[512] 1..9) global 256 local 32
// ptx-not: .approx
kernel void exact(global float *f) {
  size_t i = 2 * get_global_id(0);
  f[i] = sqrt(f[i]) / f[i + 1]; // ptx: div.rn.f32
}
