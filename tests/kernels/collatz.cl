// Divergent loops on 64-bit integers, with values that outlive them.
// run: collatz(uint[96] 1..100000, ulong[96], int[96]) global 96 local 48
kernel void collatz(global const uint *starts, global ulong *peaks, global int *lengths) {
  size_t id = get_global_id(0);
  ulong n = starts[id], peak = n;
  int steps = 0;
  for (; n != 1; steps++) {
    if (n % 2 == 0) {
      n /= 2;
      continue;
    }
    n = 3 * n + 1;
    peak = max(peak, n);
  }
  peaks[id] = peak;
  lengths[id] = steps;
}
