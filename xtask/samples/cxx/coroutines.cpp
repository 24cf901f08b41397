// Coroutines of many shapes. Freed frames are overwritten, so that a late use of one shows.
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

static int frames;

struct Counted {
  static void *operator new(std::size_t size) { return ++frames, std::malloc(size); }
  static void operator delete(void *frame, std::size_t size) {
    --frames;
    for (std::size_t i = 0; i < size; ++i) static_cast<volatile char *>(frame)[i] = 0x5a;
    std::free(frame);
  }
};

struct Noisy {
  const char *name;
  explicit Noisy(const char *name) : name(name) { std::printf("+%s ", name); }
  Noisy(const Noisy &other) : name(other.name) { std::printf("=%s ", name); }
  ~Noisy() { std::printf("-%s ", name); }
};

template <class T> struct Generator {
  struct promise_type : Counted {
    T value;
    Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T next) { return value = std::move(next), std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  explicit Generator(Handle handle) : handle(handle) {}
  Generator(Generator &&other) : handle(std::exchange(other.handle, {})) {}
  ~Generator() { if (handle) handle.destroy(); }
  bool next() { return handle.resume(), !handle.done(); }
  T &operator*() { return handle.promise().value; }
};

struct Task {
  struct promise_type : Counted {
    long result = 0;
    std::exception_ptr error;
    std::coroutine_handle<> caller = std::noop_coroutine();
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct Back : std::suspend_always {
        std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
          return self.promise().caller;
        }
      };
      return Back{};
    }
    void return_value(long value) { result = value; }
    void unhandled_exception() { error = std::current_exception(); }
  };
  std::coroutine_handle<promise_type> handle;
  ~Task() { handle.destroy(); }
  bool await_ready() { return false; }
  // It is not `noexcept`, so the transfer follows an `invoke`.
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    return handle.promise().caller = caller, handle;
  }
  long await_resume() {
    if (handle.promise().error) std::rethrow_exception(handle.promise().error);
    return handle.promise().result;
  }
  long run() { return handle.resume(), await_resume(); }
};

// It starts at once and frees itself. Its result is converted after the frame may be gone.
struct Eager {
  struct Receipt { char text[40]; };
  struct promise_type : Counted {
    Receipt get_return_object() { return {"a receipt too long for a small string"}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::printf("unhandled "); }
  };
  std::string text;
  Eager(Receipt receipt) : text(receipt.text) {}
};

struct Large { long parts[9]; };
struct alignas(64) Aligned { char bytes[70]; };

Generator<double> mixed(Large large, int count, long double scale) {
  int squares[5] = {};
  for (int i = 0; i < count; ++i) {
    squares[i % 5] += i * i;
    if (i % 3 == 1) co_yield -1;
    co_yield large.parts[i] * scale + squares[(i + 4) % 5];
  }
}

Generator<std::string> scoped(Noisy parameter) {
  Noisy outer("outer");
  for (const char *word : {"one", "two"}) {
    Noisy inner(word);
    co_yield std::string(30, *word) + word;
  }
  throw std::runtime_error("escaped");
}

Generator<int> aligned_local() {
  Aligned local{{1, 2}};
  volatile auto address = reinterpret_cast<std::uintptr_t>(&local);
  co_yield address % 64;
  co_yield local.bytes[1] + (address == reinterpret_cast<std::uintptr_t>(&local));
}

Task leaf(long value) {
  if (value < 0) throw std::invalid_argument("negative");
  co_return value;
}

Task tree(int depth) {
  if (depth < 2) co_return co_await leaf(depth);
  co_return co_await tree(depth - 1) + co_await tree(depth - 2);
}

// Were the transfers calls, this would overflow the stack.
Task chain(long count) {
  long sum = 0;
  while (count--) sum += co_await leaf(count);
  co_return sum;
}

Task recovers() {
  Noisy guard("guard");
  try {
    Noisy inside("inside");
    co_await leaf(-1);
  } catch (const std::exception &error) {
    std::printf("%s ", error.what());
  }
  co_return co_await leaf(4) ? co_await leaf(5) : 0;
}

struct Perhaps : std::suspend_always {
  int choice;
  std::coroutine_handle<> *parked;
  bool await_suspend(std::coroutine_handle<> self) {
    if (choice == 2) throw 2;
    return choice && (*parked = self);
  }
};

Eager eager(int choice, std::coroutine_handle<> *parked) {
  Noisy local("local");
  co_await Perhaps{{}, choice, parked};
  std::printf("went on ");
}

static thread_local int home;

// The coroutine has ended, on another thread, before `await_suspend` returns.
struct Elsewhere : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { std::thread([self] { self.resume(); }).join(); }
};

Eager travels() {
  home = 1;
  co_await Elsewhere{};
  std::printf("home %d ", home);
}

int main() {
  for (auto numbers = mixed({{1, 2, 3, 4, 5, 6, 7, 8, 9}}, 8, 0.5L); numbers.next();) std::printf("%g ", *numbers);
  for (int steps = 0; steps < 4; ++steps) {
    std::printf("\n%d: ", steps);
    auto words = scoped(Noisy("parameter"));
    try {
      for (int i = 0; i < steps && words.next(); ++i) std::printf("%s ", (*words).c_str());
    } catch (const std::exception &error) {
      std::printf("%s %d ", error.what(), words.handle.done());
    }
  }
  for (auto local = aligned_local(); local.next();) std::printf("\naligned %d", *local);
  std::printf("\n%ld %ld ", tree(15).run(), chain(1000000).run());
  std::printf("%ld\n", recovers().run());
  for (int choice = 0; choice < 3; ++choice) {
    std::coroutine_handle<> parked;
    std::printf("%s ", eager(choice, &parked).text.c_str());
    if (parked) parked.resume();
    std::printf("\n");
  }
  std::printf("%s\n", travels().text.c_str());
  std::printf("%d frames\n", frames);
}
