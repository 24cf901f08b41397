// Gravity between all pairs of bodies, a tile at a time.
// run: advance(float[512] 0.1..4, float[512] -1..1, local 1024, float 0.01) global 128 local 64
// tolerance: 1e-4
kernel void advance(global const float4 *bodies, global float4 *speeds, local float4 *tile, float dt) {
  float4 own = bodies[get_global_id(0)];
  float3 pull = 0;
  for (uint start = 0; start < get_global_size(0); start += get_local_size(0)) {
    tile[get_local_id(0)] = bodies[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < get_local_size(0); j++) {
      float3 apart = tile[j].xyz - own.xyz;
      float inverse = rsqrt(dot(apart, apart) + 0.01f);
      pull += apart * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  speeds[get_global_id(0)].xyz += dt * pull;
}
