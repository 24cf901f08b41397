// Each item sorts a private array, whose indices differ between lanes.
// run: sort(int[1536] -1000..1000, int 24) global 64 local 64
kernel void sort(global int *rows, int n) {
  int row[24];
  global int *mine = rows + get_global_id(0) * n;
  for (int i = 0; i < n; i++) {
    int key = mine[i], j = i;
    for (; j > 0 && row[j - 1] > key; j--)
      row[j] = row[j - 1];
    row[j] = key;
  }
  for (int i = 0; i < n; i++)
    mine[i] = row[i];
}
