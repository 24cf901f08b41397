// Finds each point's nearest centre. The centres are the same for all lanes.
// run: assign(float[1024] 0..1, float[96] 0..1, int[128], float[128], int 12, int 8) global 128 local 64
kernel void assign(global const float *points, constant float *centres, global int *nearest,
                   global float *distances, int count, int features) {
  int id = get_global_id(0), best = -1;
  float least = INFINITY;
  for (int centre = 0; centre < count; centre++) {
    float sum = 0;
    for (int f = 0; f < features; f++) {
      float gap = points[f * get_global_size(0) + id] - centres[centre * features + f];
      sum += gap * gap;
    }
    if (sum < least) {
      least = sum;
      best = centre;
    }
  }
  nearest[id] = best;
  distances[id] = sqrt(least);
}
