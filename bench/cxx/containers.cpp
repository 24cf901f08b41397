// The standard containers: shortest paths, a cache, a sweep over intervals and a sliding window.
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <queue>
#include <set>
#include <unordered_map>
#include <vector>

#include "support.h"

struct Edge {
  int to, length;
};

static std::uint64_t shortest_paths(Random &random) {
  std::vector<std::vector<Edge>> graph(4000);
  for (auto &edges : graph)
    for (auto count = 2 + random.below(8); count--;)
      edges.push_back({int(random.below(graph.size())), int(1 + random.below(99))});
  std::uint64_t sum = 0;
  for (int start = 0; start < 100; ++start) {
    std::vector<std::optional<int>> distance(graph.size());
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> pending;
    pending.emplace(0, start);
    while (!pending.empty()) {
      auto [so_far, node] = pending.top();
      pending.pop();
      if (distance[node]) continue;
      sum += *(distance.at(node) = so_far);
      for (auto [to, length] : graph[node])
        if (!distance[to]) pending.emplace(so_far + length, to);
    }
  }
  return sum;
}

template <class Key, class Value> class Cache {
  std::list<std::pair<Key, Value>> entries;
  std::unordered_map<Key, typename decltype(entries)::iterator> places;

public:
  template <class Make> const Value &get(const Key &key, Make make) {
    if (auto found = places.find(key); found != places.end()) {
      entries.splice(entries.begin(), entries, found->second);
    } else {
      if (entries.size() == 2000) places.erase(entries.back().first), entries.pop_back();
      entries.emplace_front(key, make());
      places.emplace(key, entries.begin());
    }
    return entries.front().second;
  }
};

static std::uint64_t cached(Random &random) {
  Cache<long, std::vector<int>> cache;
  std::uint64_t sum = 0;
  for (int round = 0; round < 1500000; ++round) {
    long key = random.below(1 + random.below(5000));
    sum += cache.get(key, [&] { return std::vector<int>(1 + key % 7, round); }).back();
  }
  return sum;
}

static std::uint64_t intervals(Random &random) {
  std::map<std::pair<int, int>, int> open;
  std::multiset<int> weights;
  std::uint64_t sum = 0;
  for (int time = 0; time < 300000; ++time) {
    weights.insert(open[{time + random.below(900), time}] = random.below(1000));
    for (auto it = open.begin(); it != open.end() && it->first.first <= time; it = open.erase(it))
      weights.erase(weights.find(it->second));
    sum += weights.empty() ? 0 : *weights.rbegin();
  }
  return sum;
}

static std::uint64_t window(Random &random) {
  std::deque<std::pair<int, unsigned>> peaks;
  std::vector<bool> seen(1 << 16);
  std::uint64_t sum = 0;
  for (int index = 0; index < 4000000; ++index) {
    auto value = random.below(seen.size());
    while (!peaks.empty() && peaks.back().second <= value) peaks.pop_back();
    peaks.emplace_back(index, value);
    if (peaks.front().first + 100 <= index) peaks.pop_front();
    seen[value].flip();
    sum += peaks[peaks.size() / 2].second + seen[peaks.front().second];
  }
  return sum;
}

int main() {
  Random random;
  report("paths", shortest_paths(random));
  report("cache", cached(random));
  report("intervals", intervals(random));
  report("window", window(random));
}
