// A program may define its own functions with the names of built-in ones.
// run: own(float[32] 1..9) global 32 local 32
#define assert(condition) if (!(condition)) __builtin_trap()

typedef struct { float re, im; } Complex;

__attribute__((overloadable)) float length(Complex z) { return hypot(z.re, z.im); }

__attribute__((overloadable)) float hypot(Complex z) { return 0; }
__attribute__((overloadable)) float sqrt(Complex z) { return 0; }
__attribute__((overloadable)) int kind(float4 v) { return 1; }
__attribute__((overloadable)) int kind(int4 v) { return 2; }
__attribute__((overloadable)) int kind(global const float *p) { return 3; }
__attribute__((overloadable)) int kind(const float *p) { return 4; }

kernel void own(global float *data) {
  float x = data[get_global_id(0)], step = 2;
  assert(fabs(length((Complex){x, 1}) - length((float2)(x, 1))) < 1e-5f);
  assert(kind((float4)x) == 1 && kind((int4)1) == 2 && kind(data) == 3 && kind(&x) == 4);
  data[get_global_id(0)] += step;
}
