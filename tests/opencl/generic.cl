// Generic pointers, whose space is known when compiling or only when running.
// with: CL2.0
// run: mixed(int[64] 1..100) global 64 local 32
// run: known(int[32] 1..100) global 32 local 32
// run: nulls(int[32] 1..100) global 32 local 32
#define assert(condition) if (!(condition)) __builtin_trap()

global int calls = 5;

__attribute__((noinline)) int bump(int *p) { return ++*p; } // ptx: ld.u32

kernel void mixed(global int *data) {
  local int shared[32];
  int id = get_local_id(0), own = data[get_global_id(0)], before = own;
  shared[id] = 1000 + own;
  int *choices[] = {&own, shared + id, data + get_global_id(0), NULL};
  int *p = choices[id % 4];
  assert((to_private(p) == &own) == (id % 4 == 0));
  assert((to_local(p) != NULL) == (id % 4 == 1));
  assert((to_global(p) != NULL) == (id % 4 == 2));
  assert(!p == (id % 4 == 3));
  if (p)
    assert(bump(p) == before + 1 + (id % 4 == 1) * 1000);
  assert(own + shared[id] + data[get_global_id(0)] == 3 * before + 1000 + (p != NULL));
  assert(atomic_inc(&calls) >= 5);
}

static void swap(int *a, int *b) {
  int old = *a;
  *a = *b, *b = old;
}

kernel void known(global int *data) {
  local int shared[32];
  int id = get_local_id(0), sum = 0;
  shared[id] = id; // ptx: st.shared.u32
  swap(shared + id, data + id);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int *p = shared; p < shared + 32; p++)
    sum += *p; // ptx: ld.shared
  assert(data[id] == id && sum > shared[id]);
  float whole, part = modf(id / 4.0f, &whole);
  assert(whole == id / 4 && fabs(part * 4 - id % 4) < 1e-5f);
}

// The first variable in local memory has the address 0.
kernel void nulls(global int *data) {
  local int first[32];
  int is_odd = data[get_local_id(0)] & 1;
  local int *volatile own = is_odd ? first : NULL;
  int *volatile any = own;
  assert(!own == !is_odd && !any == !is_odd && (local int *)any == own);
  data[get_local_id(0)] = !any;
}
