// nlohmann/json: building, printing, parsing, copying, comparing, and a binary format.
#include <nlohmann/json.hpp>

#include "support.h"

using nlohmann::json;

static json grow(Random &random, int depth) {
  switch (depth ? 4 + random.below(2) : random.below(4)) {
  case 0: return int(random.below(100000)) - 500;
  case 1: return random.unit() * 1000;
  case 2: return random.word() + "\n\u00e9" + random.word();
  case 3: return random.below(2) ? json(true) : json();
  }
  json whole;
  bool is_list = random.below(2);
  for (auto count = 2 + random.below(8); count--;) {
    json part = grow(random, depth - 1);
    if (is_list) whole.push_back(std::move(part));
    else whole.emplace(random.word(), std::move(part));
  }
  return whole;
}

int main() {
  Random random;
  std::uint64_t sum = 0;
  for (int round = 0; round < 250; ++round) {
    json original = grow(random, 4);
    std::string text = original.dump(round % 2 ? 2 : -1);
    json parsed = json::parse(text), copy = parsed;
    sum = sum * 31 + std::hash<std::string>()(text) + (copy == original) + (json::from_cbor(json::to_cbor(copy)) == parsed);
  }
  report("documents", sum);
}
