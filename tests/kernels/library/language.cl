// Constant data, arguments of each shape, and a kernel that another one calls.
// run: arguments(float[512], char -3, short 7 8 9 0, long 1099511627776, float 1 2 3 4 5 6 7 8, uchar 200) global 32 local 32
// run: outer(int[64] 0..100) global 64 local 32
typedef enum { LOW = 1, HIGH = 5 } Level;

typedef struct {
  char name[6];
  float2 place;
} Town;

constant Town towns[] = {{"Arles", (float2)(43.7f, 4.6f)}, {"Basel", (float2)(47.6f)}, {"Cork", {51.9f, -8.5f}}};
constant int4 steps = (int4)((int2)(1, 2), 3, HIGH) * 2;
constant char *constant words[] = {"one", "three"};

inline float mean(float8 v) { return dot(v.lo + v.hi, (float4)(0.125f)); }

kernel void arguments(global float *out, char tiny, short3 three, long wide, float8 many, uchar last) {
  constant float weights[] = {0.5f, 0.25f};
  int id = get_global_id(0);
  const int table[12] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
  Town town = towns[id % 3];
  out += 16 * id;
  *out++ = tiny, *out++ = three.x + three.z * three.y, *out++ = wide >> 38, *out++ = mean(many), *out++ = last;
  *out++ = town.name[id % 5], *out++ = town.place.y * weights[id & 1], *out++ = steps.w + steps.lo.y;
  *out++ = words[id & 1][id % 3], *out++ = table[id % 12], *out++ = ((int4)(true)).x + 2 * ((int4)true).x, *out++ = 1 << (id + 30);
}

kernel void inner(global int *data, int amount) { data[get_global_id(0)] += amount; }

kernel void outer(global int *data) {
  inner(data, LOW);
  if (get_local_id(0) % 3)
    inner(data, data[get_global_id(0)]);
}
