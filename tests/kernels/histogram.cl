// Counts bytes with atomics: first in local memory, then in global.
// run: histogram(uchar[8192] 0..256, uint[256], int 2048) global 256 local 64
kernel void histogram(global const uchar4 *data, global uint *counts, int n) {
  local uint bins[256];
  for (int i = get_local_id(0); i < 256; i += get_local_size(0))
    bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    uchar4 bytes = data[i];
    atomic_inc(&bins[bytes.x]);
    atomic_inc(&bins[bytes.y]);
    atomic_inc(&bins[bytes.z]);
    atomic_inc(&bins[bytes.w]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 256; i += get_local_size(0))
    atomic_add(&counts[i], bins[i]);
}
