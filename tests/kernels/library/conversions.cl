// Conversions with each rounding mode, with and without saturation.
// run: from_float(float[64] -1..1, long[2048]) global 64 local 64
// run: from_double(double[64] -1..1, long[2048], float[256]) global 64 local 64
// run: from_long(long[64] -9223372036854775808..9223372036854775808, long[2048], float[1024], double[512]) global 64 local 64
// run: to_half(float[256] -1..1, ushort[2048], float[512]) global 64 local 64
// tolerance: 0
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define MODES(out, name, x) *out++ = name##_rte(x), *out++ = name##_rtz(x), *out++ = name##_rtp(x), *out++ = name##_rtn(x);
#define SATURATED(x)                                                                       \
  MODES(out, convert_char_sat, x) MODES(out, convert_ushort_sat, x) MODES(out, convert_int_sat, x) \
  MODES(out, convert_uint_sat, x) MODES(out, convert_long_sat, x) MODES(out, convert_ulong_sat, x)

kernel void from_float(global const float *in, global long *out) {
  int id = get_global_id(0);
  float x = id % 8 == 7 ? id - 32.5f : ldexp(in[id], id + id / 8);
  out += 32 * id;
  SATURATED(x)
  MODES(out, convert_short, in[id] * 1000)
  *out = convert_int_sat(x * INFINITY * (id & 1));
}

kernel void from_double(global const double *in, global long *out, global float *floats) {
  int id = get_global_id(0);
  out += 32 * id, floats += 4 * id;
  SATURATED(ldexp(in[id], id + id / 8))
  MODES(floats, convert_float, ldexp(in[id], 5 * id - 160))
}

kernel void from_long(global const long *in, global long *out, global float *floats, global double *doubles) {
  int id = get_global_id(0);
  long x = id == 0 ? LONG_MAX : id == 1 ? LONG_MIN : in[id] >> id;
  out += 32 * id, floats += 16 * id, doubles += 8 * id;
  SATURATED(x)
  *out++ = convert_long_sat((ulong)x), *out++ = convert_uchar2_sat((int2)(x, x >> 3)).y;
  *out++ = upsample((char)x, (uchar)id), *out++ = upsample((int)x, (uint)~id);
  *out++ = mul24((int)x >> 9, id), *out++ = mad24((uint)x >> 9, (uint)id, 7u);
  MODES(floats, convert_float, x) MODES(floats, convert_float, (ulong)x)
  MODES(floats, convert_float, (int)x) MODES(floats, convert_float, (uint)x)
  MODES(doubles, convert_double, x) MODES(doubles, convert_double, (ulong)x)
}

kernel void to_half(global const float4 *in, global half *out, global float4 *back) {
  int id = get_global_id(0);
  float4 x = ldexp(in[id], id - 36);
  out += 32 * id;
  vstore_half4(x, 0, out), vstore_half4_rtz(x, 1, out), vstore_half4_rtp(x, 2, out), vstore_half4_rtn(x, 3, out);
  vstore_half3(x.wzy, 6, out), vstorea_half3_rtz(x.xyz, 6, out), vstore_half(x.w, 30, out);
  back[2 * id] = (float4)(vload_half3(6, out), vload_half(5, out));
  back[2 * id + 1] = (float4)(vloada_half3(6, out), 0);
}
