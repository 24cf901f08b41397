// Strings: splitting and counting, joining, edit distance, numbers to text and back, and std::regex.
#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <regex>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support.h"

static std::vector<std::string_view> split(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    auto end = std::min(text.find_first_of(" \n"), text.size());
    words.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

static std::uint64_t frequencies(const std::string &text) {
  std::unordered_map<std::string, int> counts;
  for (auto word : split(text)) ++counts[std::string(word.substr(0, 5))];
  std::map<std::string, std::string> anagrams;
  for (const auto &[word, count] : counts) {
    auto key = word;
    std::sort(key.begin(), key.end());
    anagrams[key] += word + ":" + std::to_string(count) + ",";
  }
  std::uint64_t sum = 0;
  for (const auto &[key, list] : anagrams) sum = sum * 31 + key.size() + list.size();
  return sum;
}

static int edit_distance(std::string_view a, std::string_view b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    int diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != b[i - 1])}));
  }
  return row.back();
}

static std::uint64_t numbers(Random &random) {
  std::uint64_t sum = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string line;
    for (int i = 0; i < 500; ++i) line.append(std::to_string(random.below(1u << random.below(32)))).push_back(' ');
    for (auto field : split(line)) {
      unsigned value = 0;
      std::from_chars(field.begin(), field.end(), value);
      sum += value;
    }
  }
  return sum;
}

int main() {
  Random random;
  std::string text;
  for (int i = 0; i < 150000; ++i) text += random.word() + (i % 9 ? ' ' : '\n');
  for (int round = 0; round < 3; ++round) report("frequencies", frequencies(text));

  auto words = split(text);
  std::uint64_t sum = 0;
  for (std::size_t i = 4; i < words.size(); ++i)
    for (std::size_t back = 1; back <= 3; ++back) sum += edit_distance(words[i], words[i - back]);
  report("distances", sum);
  report("numbers", numbers(random));

  std::regex pattern("(a[b-d]+)(e|f)a* ([a-c]{2,4})");
  sum = 0;
  for (std::sregex_iterator match(text.begin(), text.end(), pattern), end; match != end; ++match)
    sum += match->position(3) + match->str(1).size();
  report("matches", sum);
}
