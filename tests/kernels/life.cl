// Generations of Life in global memory, kept in step by barriers.
// run: life(uchar[512] 0..2, int 4) global 16x16 local 16x16
kernel void life(global uchar *boards, int generations) {
  int x = get_local_id(0), y = get_local_id(1);
  for (int n = 0; n < generations; n++) {
    global uchar *from = boards + n % 2 * 256, *to = boards + (n + 1) % 2 * 256;
    int around = 0;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        if (dx || dy)
          around += from[(y + dy & 15) * 16 + (x + dx & 15)];
    to[y * 16 + x] = around == 3 || (around == 2 && from[y * 16 + x]);
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
