// <algorithm> and <numeric> with lambdas, over records, tuples and plain numbers.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "support.h"

struct Order {
  int customer;
  short region;
  double amount;
  auto key() const { return std::tie(region, customer, amount); }
};

static std::uint64_t orders(Random &random) {
  std::vector<Order> all;
  std::generate_n(std::back_inserter(all), 200000,
                  [&] { return Order{int(random.below(9000)), short(random.below(20)), random.unit() * 500}; });
  auto sorted = all;
  std::ranges::sort(sorted, {}, &Order::key);
  std::stable_sort(all.begin(), all.end(), [](const auto &a, const auto &b) { return a.amount > b.amount; });
  std::uint64_t sum = 0;
  for (const auto &order : all) sum += std::ranges::lower_bound(sorted, order.key(), {}, &Order::key) - sorted.begin();
  std::erase_if(all, [](const Order &order) { return order.customer % 3 == 0; });
  return sum + std::ranges::unique(sorted, {}, &Order::customer).size() + all.size();
}

static std::uint64_t statistics(std::span<const int> samples) {
  std::vector<int> steps(samples.size()), large;
  std::adjacent_difference(samples.begin(), samples.end(), steps.begin());
  std::transform(steps.begin(), steps.end(), steps.begin(), [](int step) { return std::clamp(step, -300, 300); });
  std::copy_if(steps.begin(), steps.end(), std::back_inserter(large), [](int step) { return step > 250; });
  auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  auto sum = std::inner_product(steps.begin(), steps.end(), samples.begin(), 0L) + (most - least) + large.size();
  std::reverse(steps.begin(), steps.end());
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  return sum + std::count_if(steps.begin(), steps.end(), [](int step) { return step & 4; }) +
         std::accumulate(steps.begin(), steps.end(), 0L) + (std::find(steps.begin(), steps.end(), 12345) - steps.begin());
}

static std::uint64_t selections(std::vector<int> values) {
  auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  std::partial_sort(values.begin(), values.begin() + 200, middle, std::greater());
  std::sort(middle, values.end());
  std::rotate(values.begin(), values.begin() + 77, values.end());
  return values[5] + *middle;
}

static std::uint64_t tours(Random &random) {
  std::array<std::array<int, 10>, 10> cost;
  for (auto &row : cost) std::ranges::generate(row, [&] { return random.below(100); });
  std::array<int, 10> order;
  std::iota(order.begin(), order.end(), 0);
  int best = 1 << 30;
  do {
    best = std::min(best, std::transform_reduce(order.begin(), order.end() - 1, order.begin() + 1, 0, std::plus(),
                                                [&](int from, int to) { return cost[from][to]; }));
  } while (std::next_permutation(order.begin(), order.end()));
  return best;
}

int main() {
  Random random;
  report("orders", orders(random));
  std::vector<int> samples(5000);
  std::uint64_t sums[2] = {};
  for (int round = 0; round < 2500; ++round) {
    for (auto &sample : samples) sample = random.below(1000);
    sums[0] += statistics(samples);
    if (round % 8 == 0) sums[1] += selections(samples);
  }
  report("statistics", sums[0]);
  report("selections", sums[1]);
  report("tours", tours(random));
}
