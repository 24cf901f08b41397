// A sparse matrix times a vector, in doubles, with rows of different lengths.
// run: sparse(double[2048] -1..1, int[2048] 0..128, uchar[128] 0..17, double[128] -1..1, double[128]) global 128 local 32
// tolerance: 1e-13
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void sparse(global const double *values, global const int *columns, global const uchar *lengths,
                   global const double *x, global double *y) {
  int row = get_global_id(0), rows = get_global_size(0);
  double sum = 0;
  for (int k = 0; k < lengths[row]; k++)
    sum += values[k * rows + row] * x[columns[k * rows + row]];
  y[row] = sum / (1 + lengths[row]);
}
