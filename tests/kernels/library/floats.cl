// The relational, common and geometric functions, and math on vectors with results through pointers.
// run: relations(float[512] -2..2, int[4096]) global 64 local 64
// run: shapes(float[512] -2..2, float[8192]) global 64 local 64
// run: doubles(double[512] -2..2, double[1024], long[512]) global 64 local 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void relations(global const float4 *in, global int4 *out) {
  int id = get_global_id(0);
  float4 odd = (float4)(NAN, -INFINITY, -0.0f, 1e-40f);
  float4 a = select(in[2 * id], odd, (int4)(id) << (int4)(31, 30, 29, 28)), b = id & 16 ? a.xzyw : in[2 * id + 1];
  out += 16 * id;
  *out++ = isequal(a, b), *out++ = isnotequal(a, b), *out++ = isgreater(a, b), *out++ = isgreaterequal(a, b);
  *out++ = isless(a, b), *out++ = islessequal(a, b), *out++ = islessgreater(a, b), *out++ = isordered(a, b);
  *out++ = isunordered(a, b), *out++ = isfinite(a), *out++ = isinf(a), *out++ = isnan(a), *out++ = isnormal(a);
  *out++ = signbit(a) & ~isnan(a), *out++ = (int4)(isnan(a.x), isless(a.y, b.y), signbit(a.z), isnormal(a.w));
  *out++ = ilogb(isnan(a) ? 1 : a);
}

kernel void shapes(global const float4 *in, global float4 *out) {
  int id = get_global_id(0);
  float4 a = in[2 * id], b = in[2 * id + 1], whole;
  int4 exponents;
  local float4 cosines[64];
  out += 32 * id;
  *out++ = clamp(a, -1.0f, 0.5f), *out++ = degrees(a), *out++ = radians(a), *out++ = mix(a, b, 0.25f);
  *out++ = step(0.5f, a), *out++ = smoothstep(-1.0f, 1.5f, a), *out++ = sign(a), *out++ = max(a, b.x);
  *out++ = maxmag(a, b), *out++ = minmag(a, b), *out++ = cross(a, b), *out++ = normalize(a);
  *out++ = (float4)(dot(a.x, b.x), dot(a.xy, b.zw), dot(a.xyz, b.wzy), dot(a, b));
  *out++ = (float4)(length(a * 1e30f) / 1e30f, length(a.xy * 1e-30f) * 1e30f, distance(a, b), length(a.x));
  *out++ = (float4)(normalize(a.xyz * 1e30f), normalize(a.x)), *out++ = normalize(a * 0);
  *out++ = fract(a, &whole), *out++ = whole, *out++ = modf(b, &whole), *out++ = whole;
  *out++ = frexp(a * 100, &exponents), *out++ = convert_float4(exponents);
  *out++ = sincos(a, cosines + id), *out++ = cosines[id], *out++ = pown(a, (int4)(0, 1, 2, -3));
  *out++ = shuffle(a, as_uint4(b)), *out++ = shuffle2((float8)(a, b), (float8)(b.wzyx, -a), as_uint4(a));
  *out++ = bitselect(a, b, as_float4((uint4)0x80000000)), *out++ = copysign(a, b);
}

kernel void doubles(global const double4 *in, global double4 *out, global long4 *truths) {
  int id = get_global_id(0);
  double4 a = in[2 * id], b = in[2 * id + 1];
  out[4 * id] = normalize(a), out[4 * id + 1] = cross(a, b), out[4 * id + 2] = a < b ? exp(a) : 2.0;
  out[4 * id + 3] = (double4)(length(a * 1e300) / 1e300, dot(a, b), mix(a.lo, b.hi, a.even));
  truths[2 * id] = isless(a, b), truths[2 * id + 1] = isnan(nan(as_ulong4(a)));
}
