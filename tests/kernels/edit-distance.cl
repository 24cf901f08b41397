// Edit distances by dynamic programming, on bytes and shorts in private memory.
// run: edit(char[1024] 97..101, char[16] 97..101, short[64], int 16) global 64 local 32
kernel void edit(global const char *words, constant char *pattern, global short *distances, int n) {
  short row[17];
  words += get_global_id(0) * n;
  for (int j = 0; j <= n; j++)
    row[j] = j;
  for (int i = 0; i < n; i++) {
    short diagonal = row[0]++;
    for (int j = 1; j <= n; j++) {
      short best = min(min(row[j], row[j - 1]) + 1, diagonal + (words[i] != pattern[j - 1]));
      diagonal = row[j];
      row[j] = best;
    }
  }
  distances[get_global_id(0)] = row[n];
}
