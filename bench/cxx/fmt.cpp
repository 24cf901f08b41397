// The fmt library, compiled from its headers: integers, floats, strings and ranges.
#define FMT_HEADER_ONLY
#include <fmt/printf.h>
#include <fmt/ranges.h>

#include <vector>

#include "support.h"

int main() {
  Random random;
  std::vector<std::string> words(64);
  for (auto &word : words) word = random.word();
  std::uint64_t sum = 0;
  for (int round = 0; round < 300000; ++round) {
    fmt::memory_buffer line;
    auto out = std::back_inserter(line);
    auto [n, x] = std::pair{random.below(1u << random.below(32)), random.unit() * 1e4};
    fmt::format_to(out, "{} {:>12} {:#x} {:+08}|", n, round, n, -round);
    fmt::format_to(out, "{} {:.3f} {:12.5e} {}|", x, x, x, float(x));
    fmt::format_to(out, "{:*^24} {}|", words[n % 64], std::vector{n, n / 7, n / 49});
    auto text = fmt::to_string(line) + fmt::sprintf("%5d %s", round, words[round % 64]);
    sum = sum * 31 + std::hash<std::string>()(text);
  }
  report("formatted", sum);
}
