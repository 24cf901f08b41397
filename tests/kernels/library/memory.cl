// Unaligned vector accesses, copies by a group, components that different items own, and null.
// run: unaligned(short[2048] -999..999, short[2048], uchar[1024] 0..256) global 32 local 32
// run: copies(int[1024] -999..999, int[1024]) global 16x8 local 8x8
// run: components(int[256] 0..9, local 256) global 64 local 64
// run: nulls(int[256], local 16) global 32 local 32
kernel void unaligned(global const short *in, global short *out, global uchar *bytes) {
  int id = get_global_id(0);
  short own[19];
  vstore16(vload16(id, in + 1), 0, own + 3);
  vstore3(vload3(id % 4, own + 4) + vload3(id, in), id, out + 1);
  vstore8(vload8(1, own + 3).s76543210, id, out + 129);
  vstore4(vload4(8 * id, bytes + 1).wzyx, 8 * id, bytes + 6);
  ((global short3 *)out)[256 + id].zy = (short2)(sizeof(short3), vec_step(short3));
}

kernel void copies(global const int2 *in, global int2 *out) {
  local int2 tile[100];
  int group = get_group_id(0), id = get_local_id(1) * 8 + get_local_id(0);
  event_t event = async_work_group_copy(tile, in + 256 * group, 70, 0);
  event = async_work_group_strided_copy(tile + 70, in + 256 * group + 100, 30, 5, event);
  prefetch(in, 4);
  wait_group_events(1, &event);
  tile[id] += tile[id % 36 + 64].yx;
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_strided_copy(out + 256 * group, tile, 80, 3, 0);
  wait_group_events(1, &event);
}

kernel void components(global int4 *data, local int4 *shared) {
  int id = get_global_id(0);
  local int4 *mine = shared + id / 4;
  switch (id % 4) {
  case 0: (*mine).x = id; break;
  case 1: (*mine).y = -id; break;
  case 2: (*mine).hi.x = id * id; break;
  default: (*mine).s3 = data[id].w;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int8 v = (int8)(data[id].odd, 1, *mine, 2);
  v.s70 += v.s12;
  v.even.hi = v.lo.wx;
  v.s3++;
  data[id].wzyx = v.lo - v.hi.xxwy;
}

typedef struct {
  int count;
  local int *shared;
  int *own;
} Pointers;

kernel void nulls(global int *out, local int *first) {
  int id = get_global_id(0), cells[2] = {id, 5};
  Pointers all[2] = {{1}, {2, first, cells}};
  Pointers some = all[id & 1];
  local int *chosen = id & 2 ? first : 0;
  out += 8 * id;
  out[0] = !some.shared, out[1] = some.own == NULL, out[2] = chosen ? 1 : 2, out[3] = chosen == some.shared;
  out[4] = some.own ? some.own[id >> 4] : -1;
}
