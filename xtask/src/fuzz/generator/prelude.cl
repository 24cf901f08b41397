// What every random kernel starts with. Its `n` is at most 18, so an index lies in -16..80.
// run: random(ulong[40], ulong[15360], uint 305419896) global 40 local 40
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef char i8; typedef short i16; typedef int i32; typedef long i64;
typedef uchar u8; typedef ushort u16; typedef uint u32; typedef ulong u64;
typedef float f32; typedef double f64;

#define EACH for (int k = -16; k < 80; k++)
#define FILL(T, index) EACH p##index[k] = (T)(int)((k + seed) * 2654435761u) / 4;
#define PRIVATE(T, index) T own##index[96], *p##index = own##index + 16; FILL(T, index)
#define GLOBAL(T, index) global T *p##index = (global T *)(area + (lane * 4 + index) * 96) + 16; FILL(T, index)
#undef mix
#define mix(x) (hash = (hash ^ (u64)(x)) * 0x100000001b3 + (hash >> 29))
#define mix_float(x) mix(isnan(x) ? 1 : as_ulong((f64)(x)))

kernel void random(global ulong *out, global ulong *area, uint shared) {
 u32 lane = get_global_id(0);
 u64 hash = 0;
