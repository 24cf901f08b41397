// Every work-item function, with dimensions that are not constant.
// run: where(uint[5280], int 4) global 6x4x10 local 3x2x5
kernel void where(global uint *out, int dimensions) {
  size_t item = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  out += 22 * item;
  for (uint d = 0; d < 3; d++) {
    if (d >= dimensions)
      break;
    *out++ = get_global_id(d);
    *out++ = get_local_id(d);
    *out++ = get_group_id(d);
    *out++ = get_global_size(d);
    *out++ = get_local_size((d + item) % 3);
    *out++ = get_num_groups(d);
    *out++ = get_global_offset(d);
  }
  *out = get_work_dim();
}
