// Prices options, with logarithms, exponentials, roots and divisions.
// run: price(float[256] 5..30, float[256] 1..100, float[256] 0.25..10, float[512], float 0.02, float 0.3) global 256 local 64
// tolerance: 1e-4
static float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.3989422804f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

kernel void price(global const float *spots, global const float *strikes, global const float *years,
                  global float2 *prices, float rate, float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spots[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float n1 = normal(d1), n2 = normal(d1 - spread), discounted = strikes[i] * exp(-rate * years[i]);
  prices[i] = (float2)(spots[i] * n1 - discounted * n2, discounted * (1 - n2) - spots[i] * (1 - n1));
}
