// Checksums through a table that the group builds, and bit counts.
// run: crc(uchar[2048] 0..256, uint[128], int 32) global 64 local 64
kernel void crc(global const uchar *data, global uint2 *sums, int length) {
  local uint table[256];
  for (uint i = get_local_id(0); i < 256; i += 64) {
    uint entry = i;
    for (int bit = 0; bit < 8; bit++)
      entry = entry & 1 ? entry >> 1 ^ 0xEDB88320 : entry >> 1;
    table[i] = entry;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = ~0u;
  for (int i = 0; i < length; i++)
    sum = table[(sum ^ data[get_global_id(0) * length + i]) & 255] ^ sum >> 8;
  sums[get_global_id(0)] = (uint2)(~sum, popcount(sum) << 8 | clz(sum >> 7));
}
