// The ChaCha block function, on vectors with rotations and swizzles.
// run: chacha(uint[16] 0..4294967296, uint[1024]) global 64 local 64
static void quarter(uint16 *state) {
  uint4 a = (*state).s0123, b = (*state).s4567, c = (*state).s89ab, d = (*state).sCDEF;
  a += b, d = rotate(d ^ a, 16u);
  c += d, b = rotate(b ^ c, 12u);
  a += b, d = rotate(d ^ a, 8u);
  c += d, b = rotate(b ^ c, 7u);
  *state = (uint16)(a, b, c, d);
}

kernel void chacha(constant uint16 *key, global uint16 *out) {
  uint16 start = *key;
  start.sc += get_global_id(0);
  uint16 x = start;
  for (int round = 0; round < 10; round++) {
    quarter(&x);
    x = (uint16)(x.lo.lo, x.s5674, x.sab89, x.sfcde);
    quarter(&x);
    x = (uint16)(x.lo.lo, x.s7456, x.hi.lo.zwxy, x.hi.hi.yzwx);
  }
  out[get_global_id(0)] = x + start;
}
