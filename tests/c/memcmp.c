// `memcmp` of a few bytes is done in line. Each size must find the first difference, wherever it is.
#include <string.h>

#define SIZES(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(11) X(15) X(16) X(17)
#define DEFINE(n) \
  __attribute__((noinline)) static int order##n(const char *a, const char *b) { return memcmp(a, b, n); } \
  __attribute__((noinline)) static int same##n(const char *a, const char *b) { return !memcmp(a, b, n); }
SIZES(DEFINE)

int main(void) {
  for (int at = 0; at < 18; ++at) {
    char low[20] = {0}, high[20] = {0};
    high[at] = (char)0x80, low[at + 1] = (char)0xff;
#define CHECK(n) \
  if (same##n(low, high) != (at >= n) || (order##n(low, high) < 0) != (at < n) || (order##n(high, low) > 0) != (at < n)) return n;
    SIZES(CHECK)
  }
  return 0;
}
