// The integer functions at every width, on scalars and vectors.
// run: chars(char[256] -128..128, char[4096]) global 32 local 32
// run: uchars(uchar[256] 0..256, uchar[4096]) global 32 local 32
// run: shorts(short[256] -32768..32768, short[4096]) global 32 local 32
// run: ushorts(ushort[256] 0..65536, ushort[4096]) global 32 local 32
// run: ints(int[256] -2147483648..2147483648, int[4096]) global 32 local 32
// run: uints(uint[256] 0..4294967296, uint[4096]) global 32 local 32
// run: longs(long[256] -9223372036854775808..9223372036854775808, long[4096]) global 32 local 32
// run: ulongs(ulong[256] 0..18446744073709551616, ulong[4096]) global 32 local 32
#define ALL(T, a, b, c)                                                                       \
  *out++ = as_##T(abs(a)), *out++ = as_##T(abs_diff(a, b)), *out++ = add_sat(a, b);           \
  *out++ = sub_sat(a, b), *out++ = hadd(a, b), *out++ = rhadd(a, b), *out++ = clz(c);         \
  *out++ = clamp(c, min(a, b), max(a, b)), *out++ = popcount(a), *out++ = rotate(a, b);       \
  *out++ = mul_hi(a, b), *out++ = mad_hi(a, b, c), *out++ = mad_sat(a, c, b);                 \
  *out++ = bitselect(a, b, c), *out++ = select(a, b, c), *out++ = a << b, *out++ = a >> b;    \
  *out++ = convert_##T(a < b), *out++ = convert_##T(!c), *out++ = convert_##T(a && c);        \
  *out++ = c ? a : b, *out++ = a & ~b ^ c;

#define TEST(T)                                                          \
  kernel void T##s(global const T##2 *in, global T *results) {           \
    int id = get_global_id(0);                                           \
    T##2 a = in[4 * id], b = in[4 * id + 1], c = in[4 * id + 2] >> b;    \
    global T *out = results + 128 * id;                                  \
    ALL(T, a.x, b.y, c.x)                                                \
    {                                                                    \
      global T##2 *out = (global T##2 *)(results + 128 * id + 32);       \
      ALL(T##2, a, b, c)                                                 \
      *out = (T##2)(any(a < b), all(a < b));                             \
    }                                                                    \
  }

TEST(char) TEST(uchar) TEST(short) TEST(ushort) TEST(int) TEST(uint) TEST(long) TEST(ulong)
