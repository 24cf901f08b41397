// How memory is reached in PTX.
// with: debug
// run: copy(float[128], float[128] 1..9, local 512) global 32 local 32
// run: packed(uchar[256] 0..256) global 32 local 32
// ptx: .file 1 "..accesses.cl"
// ptx: .reqntid 32, 1, 1
// ptx: .extern .shared
__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void copy(global float4 *restrict to, const global float4 *restrict from, local float4 *between) {
  int id = get_local_id(0);
  between[id] = from[id]; // ptx: ld.global.nc.v4.b32
  barrier(CLK_LOCAL_MEM_FENCE); // ptx: .loc 1 12
  to[id] = between[31 - id].wzyx; // ptx: st.global.v4.b32
}

struct __attribute__((packed)) record { char tag; int value; short extra; };

// The hardware faults on a misaligned access.
kernel void packed(global struct record *all) {
  all[get_global_id(0)].value += all[get_global_id(0)].extra; // ptx: ld.global.u8
}
