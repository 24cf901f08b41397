// What two translation units share, each with its own copy of the inline parts.
#pragma once
#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

#define EXPORTED __attribute__((visibility("default")))

struct Large { long parts[6]; };

struct EXPORTED Named {
  long identity = 7;
  virtual ~Named() = default;
  virtual std::string name() const = 0;
};

struct EXPORTED Summing {
  virtual ~Summing() = default;
  virtual double sum(int count, ...) = 0;
  virtual Large blend(Large a, int, Large b) = 0;
};

// `Summing` is not its first base, so calls through that go by way of thunks.
struct EXPORTED Shape : Named, Summing {
  std::string name() const override;
  double sum(int count, ...) override;
  Large blend(Large a, int, Large b) override;
};

struct EXPORTED Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

struct EXPORTED Announced {
  std::string text;
  Announced(const char *text) : text(text) { std::printf("made %s\n", text); }
  ~Announced() { std::printf("dropped %s\n", text.c_str()); }
};

EXPORTED inline int next_number() {
  static int number;
  return ++number;
}

template <class T> struct EXPORTED Registry { static inline Announced entry{"entry"}; };
EXPORTED extern thread_local Announced per_thread;
EXPORTED Named *make_shape();
EXPORTED long swaps(long count, Large a, Large b);
