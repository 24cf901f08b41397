// The plainest kernel: one multiply-add for each item, behind a bounds check.
// run: saxpy(float[1024] -1..1, float[1024] -1..1, float 2.5, int 1000) global 1024 local 128
kernel void saxpy(global const float *x, global float *y, float a, int n) {
  int i = get_global_id(0);
  if (i < n)
    y[i] = a * x[i] + y[i];
}
