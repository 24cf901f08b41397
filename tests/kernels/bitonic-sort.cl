// Sorts each group's keys with a bitonic network.
// run: sort(uint[256] 0..4000000000, local 512) global 256 local 128
kernel void sort(global uint *keys, local uint *shared) {
  uint id = get_local_id(0), n = get_local_size(0);
  shared[id] = keys[get_global_id(0)];
  for (uint size = 2; size <= n; size *= 2)
    for (uint step = size / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint mine = shared[id], other = shared[id ^ step];
      barrier(CLK_LOCAL_MEM_FENCE);
      bool keeps_least = ((id & step) == 0) == ((id & size) == 0);
      shared[id] = keeps_least ? min(mine, other) : max(mine, other);
    }
  keys[get_global_id(0)] = shared[id];
}
