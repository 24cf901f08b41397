// Coroutines: a pipeline of generators, and tasks that await each other and take turns on a queue.
#include <coroutine>
#include <deque>
#include <exception>
#include <utility>
#include <vector>

#include "support.h"

template <class T> class Coroutine {
public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;
  struct promise_type {
    T value{};
    std::coroutine_handle<> caller = std::noop_coroutine();
    Coroutine get_return_object() { return Coroutine(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T next) { return value = std::move(next), std::suspend_always{}; }
    auto final_suspend() noexcept {
      struct Back : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().caller; }
      };
      return Back{};
    }
    void return_value(T last) { value = std::move(last); }
    void unhandled_exception() { std::terminate(); }
  };
  Coroutine(Coroutine &&other) : handle(std::exchange(other.handle, {})) {}
  ~Coroutine() { if (handle) handle.destroy(); }
  bool next() { return handle.resume(), !handle.done(); }
  bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> caller) { return handle.promise().caller = caller, handle; }
  T await_resume() { return handle.promise().value; }

private:
  Handle handle;
  explicit Coroutine(Handle handle) : handle(handle) {}
};

static Coroutine<long> collatz(long n) {
  for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) co_yield n;
  co_return 0;
}

static Coroutine<long> all_steps(long limit) {
  for (long start = 2; start < limit; ++start)
    for (auto steps = collatz(start); steps.next();) co_yield steps.await_resume();
  co_return 0;
}

template <class Test> static Coroutine<long> filter(Coroutine<long> source, Test test) {
  while (source.next())
    if (test(source.await_resume())) co_yield source.await_resume();
  co_return 0;
}

static std::deque<std::coroutine_handle<>> ready;

struct Turn : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { ready.push_back(self); }
};

static Coroutine<long> count(int depth) {
  if (depth > 1) co_return co_await count(depth - 1) + co_await count(depth - 2);
  co_await Turn{};
  co_return 1;
}

int main() {
  std::uint64_t sum = 0;
  for (auto odd = filter(all_steps(100000), [](long n) { return n % 8 == 5; }); odd.next();) sum += odd.await_resume();
  report("generated", sum);

  std::vector<Coroutine<long>> tasks;
  for (int i = 0; i < 50; ++i) tasks.push_back(count(18 + i % 7)), tasks.back().next();
  for (; !ready.empty(); ready.pop_front()) ready.front().resume();
  sum = 0;
  for (auto &task : tasks) sum += task.await_resume();
  report("counted", sum);
}
