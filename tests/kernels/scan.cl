// Exclusive prefix sums of each group's slice, by an up-sweep and a down-sweep.
// run: scan(int[512] -100..100, int[512], int[2]) global 256 local 128
#define SIZE 256

kernel void scan(global const int *in, global int *out, global int *totals) {
  local int tree[SIZE];
  int id = get_local_id(0), base = get_group_id(0) * SIZE, stride = 1;
  tree[2 * id] = in[base + 2 * id];
  tree[2 * id + 1] = in[base + 2 * id + 1];
  for (int count = SIZE / 2; count > 0; count /= 2, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < count)
      tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
  }
  if (id == 0) {
    totals[get_group_id(0)] = tree[SIZE - 1];
    tree[SIZE - 1] = 0;
  }
  for (int count = 1; count < SIZE; count *= 2) {
    stride /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < count) {
      int left = stride * (2 * id + 1) - 1, right = left + stride, saved = tree[left];
      tree[left] = tree[right];
      tree[right] += saved;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore2(vload2(id, tree), id, out + base);
}
