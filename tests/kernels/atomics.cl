// Every atomic operation, in global and local memory, in ways whose order does not matter.
// run: atomics(int[128] -100000..100000, int[16], uint[4], long[2]) global 128 local 64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void atomics(global const int *in, volatile global int *out, global uint *bits, global long *wide) {
  local int least, tickets, sum, last;
  int x = in[get_global_id(0)];
  if (get_local_id(0) == 0)
    least = INT_MAX, tickets = sum = last = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&least, x);
  atomic_add(&sum, atomic_inc(&tickets));
  atomic_add(out + 8, atomic_xchg(&last, x));
  atomic_sub(out, x);
  atomic_dec(out + 1);
  atomic_max(out + 2, x);
  atomic_min(out + 3, x);
  atomic_xor(out + 4, x);
  atomic_or(bits, 1u << (x & 15));
  atomic_max(bits + 1, (uint)x);
  atomic_and(out + 3, -1);
  atom_add(wide, (long)x << 20);
  int seen = out[5], before;
  do
    seen = atomic_cmpxchg(out + 5, before = seen, seen + x % 9);
  while (seen != before);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_add(out + 6, least);
    atomic_add(out + 7, sum);
    atomic_add(out + 8, last);
  }
}
