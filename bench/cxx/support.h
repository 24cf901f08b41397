// What the C++ workloads share: random numbers that are the same everywhere, and a checksum.
#pragma once
#include <cstdint>
#include <cstdio>
#include <string>

class Random {
  std::uint64_t state = 1;

public:
  std::uint32_t below(std::uint32_t limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 32) * limit >> 32;
  }
  double unit() { return below(1 << 30) / double(1 << 30); }
  std::string word() {
    std::string text;
    for (auto length = 2 + below(1 + below(18)); length--;) text += char('a' + below(1 + below(9)));
    return text;
  }
};

inline void report(const char *name, std::uint64_t checksum) {
  std::printf("%s %llu\n", name, static_cast<unsigned long long>(checksum));
}
