// A loop that lanes leave at different times, in fixed point so that the counts are exact.
// run: mandelbrot(ushort[1024], int 60) global 32x32 local 8x8
kernel void mandelbrot(global ushort *counts, int limit) {
  int cx = (int)get_global_id(0) * 384 - 8192, cy = (int)get_global_id(1) * 320 - 5120;
  int x = 0, y = 0, n = 0;
  while (n < limit) {
    int xx = x * x >> 12, yy = y * y >> 12;
    if (xx + yy > 4 << 12)
      break;
    y = (x * y >> 11) + cy;
    x = xx - yy + cx;
    n++;
  }
  counts[get_global_id(1) * get_global_size(0) + get_global_id(0)] = n;
}
