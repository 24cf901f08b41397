// Loops with two entries, a switch that falls through and an early return, all divergent.
// run: tangle(uint[128] 0..100000, uint[128]) global 128 local 64
kernel void tangle(global const uint *in, global uint *out) {
  uint id = get_global_id(0), x = in[id], total = 0, fuel = 20;
  if (x % 7 == 0)
    return;
  if (x & 1)
    goto second;
first:
  total += x & 15;
  x = x * 5 + 1;
  if (--fuel == 0 || x % 11 == 0)
    goto done;
second:
  switch (x >> 3 & 7) {
  case 0:
    total ^= 0x55;
  case 1:
    total *= 3;
    break;
  case 4:
    if (total > 500)
      goto done;
  case 6:
    x >>= 1;
    goto first;
  default:
    total += fuel;
  }
  x += total;
  goto first;
done:
  out[id] = total + fuel;
}
