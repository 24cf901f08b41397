// Searches squares for keys, and finds greatest common divisors: loops of divergent length.
// run: search(uint[128] 1..1000000, uint[256], uint 1000) global 128 local 64
kernel void search(global const uint *keys, global uint2 *found, uint n) {
  uint key = keys[get_global_id(0)], low = 0, high = n;
  while (low < high) {
    uint middle = hadd(low, high);
    if (middle * middle == key) {
      low = middle;
      break;
    }
    if (middle * middle < key)
      low = middle + 1;
    else
      high = middle;
  }
  uint a = key, b = low + 360;
  while (b) {
    uint rest = a % b;
    a = b;
    b = rest;
  }
  found[get_global_id(0)] = (uint2)(low, a);
}
