// Shades the nearest sphere along each ray: structures by value, and the geometric functions.
// run: trace(float[32] 0.5..3, float[1024], float 0.1 0.2 -4 0 0.5 1 -1 0 0.1 8 0 0) global 16x16 local 8x8
// tolerance: 1e-3
typedef struct {
  float3 eye, light;
  float ambient, count;
} Scene;

typedef struct {
  float distance;
  int sphere;
} Hit;

static Hit nearest(global const float4 *spheres, int count, float3 from, float3 direction) {
  Hit hit = {MAXFLOAT, -1};
  for (int i = 0; i < count; i++) {
    float3 offset = from - spheres[i].xyz;
    float b = dot(offset, direction), radius = 0.3f * spheres[i].w;
    float discriminant = b * b - dot(offset, offset) + radius * radius;
    if (discriminant < 0)
      continue;
    float t = -b - sqrt(discriminant);
    if (t > 0 && t < hit.distance)
      hit = (Hit){t, i};
  }
  return hit;
}

kernel void trace(global const float4 *spheres, global float4 *pixels, Scene scene) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 direction = normalize((float3)(x / 24.0f, y / 24.0f, 1));
  Hit hit = nearest(spheres, scene.count, scene.eye, direction);
  float4 colour = (float4)(cross(direction, scene.light), 0);
  if (hit.sphere >= 0) {
    float3 normal = normalize(scene.eye + hit.distance * direction - spheres[hit.sphere].xyz);
    float lit = smoothstep(0.0f, 2.0f, fmax(dot(normal, scene.light), 0.0f));
    colour = (float4)(mix(fabs(normal), (float3)1, lit) + scene.ambient, hit.distance);
  }
  pixels[y * 16 + x] = colour;
}
