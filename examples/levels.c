// Something to look at: wyrm explain examples/levels.c --function normalize

static int clamp(int value, int most) {
  return value > most ? most : value;
}

float normalize(int *level, float *gain, int n) {
  for (int i = 0; i < n; i++)
    level[i] = clamp(level[i] * 2, 255);

  float total = 0;
  for (int i = 0; i < n; i++)
    total += gain[i];
  return total;
}
