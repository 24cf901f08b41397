// flags: -cl-std=CL1.2
int counter;                   // error: must be 'constant'
constant int unset;            // error: must be initialized
constant int limit = 3;
void both(global local int *p); // error: only one address space
struct holder { global int member; }; // error: cannot have an address space
float half_of(float x) { return x / 2; }

void helper(global int *g, local int *l, int n) {
  local int shared;            // error: only a kernel
  global int misplaced;        // error: must be 'private', 'local' or 'constant'
  int sized[n];                // error: variable length
  g = l;                       // error: address space
  g = (global int *)l;         // error: address space
  int *own = g;                // error: address space
  limit = 4;                   // error: const-qualified
  g = 0;
}

kernel int result(void);                // error: must return 'void'
kernel void plain(int *p) {}            // error: must point to 'global'
kernel void truth(bool b) {}            // error: cannot be the type
kernel void picture(image2d_t image) {} // error: not supported
__attribute__((reqd_work_group_size(0, 1, 1))) kernel void empty(void) {} // error: invalid arguments

kernel void vectors(global float4 *out, int4 i, float2 f) {
  local int early = 1;         // error: cannot have an initializer
  float4 v = (float4)(f, 1);   // error: cannot have 3 elements
  v = i;                       // error: float4
  v = (float4)i;               // error: use a 'convert_'
  v = v + i;                   // error: float4
  v.xx = f;                    // error: not assignable
  f.z;                         // error: names no components
  v.xs1;                       // error: names no components
  i = i * 0.5f;                // error: int4
  v = convert_float4(f);       // error: convert_float4
  v = as_float4(f);            // error: as_float4
  v = dot(v);                  // error: dot
  v = clamp(v, f, f);          // error: clamp
  v = undeclared(v);           // error: undeclared
  to_global(out);              // error: to_global
  out[0] = v.wzyx * half_of(f.hi) + convert_float4(i < 2);
}
