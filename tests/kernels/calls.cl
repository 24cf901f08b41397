// Calls that are not inlined: from divergent code, with vectors, structures and private pointers.
// run: calls(int[64] -50..50, int[64]) global 64 local 64
typedef struct {
  int values[6];
  char tag;
} Record;

__attribute__((noinline)) int weigh(int4 parts, int *total) {
  for (int i = 0; i < (parts.x & 3); i++)
    *total += parts.y * i;
  return parts.z - parts.w;
}

__attribute__((noinline)) Record shift(Record record, short by) {
  record.values[by & 3] += weigh((int4)(by, record.tag, 7, record.values[5]), &record.values[4]);
  record.tag++;
  return record;
}

kernel void calls(global const int *in, global int *out) {
  int x = in[get_global_id(0)], total = 0;
  Record record = {{x, 1, 2, 3, 4, x * x}, 9};
  if (x > 0)
    record = shift(record, x);
  else
    x = weigh((int4)(x), &total);
  for (int i = 0; i < 6; i++)
    total = total * 3 + record.values[i];
  out[get_global_id(0)] = total + record.tag + x;
}
