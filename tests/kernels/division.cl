// Integer division of every width, by values and by constants.
// run: divide(long[64] -9000000000000000000..9000000000000000000, long[64] 1..9000000000000000000, long[768], int 12345) global 64 local 64
kernel void divide(global const long *dividends, global const long *divisors, global long *out, int uniform) {
  size_t id = get_global_id(0);
  long a = dividends[id], b = (divisors[id] >> id % 62 | 1) * (id & 1 ? -1 : 1);
  out += 12 * id;
  out[0] = a / b;
  out[1] = a % b;
  out[2] = (ulong)a / (ulong)b;
  out[3] = (ulong)a % (ulong)b;
  out[4] = (int)a / (int)b;
  out[5] = (uint)a % (uint)b;
  out[6] = (short)a / (short)b;
  out[7] = (uchar)a % (uchar)b;
  out[8] = a / 1000003;
  out[9] = (int)a % -7 + (uint)a / 10;
  out[10] = (int)a / uniform + 1000000 / uniform;
  out[11] = (ulong)a % 24 + a / 16;
}
