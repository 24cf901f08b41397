// Initializers that are long enough to be packed into strings.
#include <assert.h>

#define X4(x) x, x + 1, x + 2, x + 3
#define X16(x) X4(x), X4(x + 4), X4(x + 8), X4(x + 12)
#define X256(x) X16(x), X16(x + 16), X16(x + 32), X16(x + 48), X16(x + 64), X16(x + 80), \
  X16(x + 96), X16(x + 112), X16(x + 128), X16(x + 144), X16(x + 160), X16(x + 176), \
  X16(x + 192), X16(x + 208), X16(x + 224), X16(x + 240)
#define X2048(x) X256(x), X256(x + 256), X256(x + 512), X256(x + 768), X256(x + 1024), \
  X256(x + 1280), X256(x + 1536), X256(x + 1792)

static const short negative[] = {X2048(-1000), 7};
static long overridden[] = {X2048(0), [5] = -5, [1500] = 0};
static struct { int a, b; } pairs[] = {X2048(0), [3].b = 99, [600] = {1}};
static struct { char a; int b; } padded[] = {[0 ... 1] = {1, 2}, [2].b = X2048(-1000) * 0};
static int rows[3][2049] = {[0 ... 2] = {X2048(1)}, [1][7] = 0};

int main(int count, char **arguments) {
  int local[] = {count, X2048(1), count, [9] = 0};
  assert(sizeof negative == 2 * 2049 && negative[2048] == 7 && local[2049] == count);
  for (int i = 0; i < 2048; i++) {
    assert(negative[i] == i - 1000 && local[i + 1] == (i == 8 ? 0 : i + 1));
    assert(overridden[i] == (i == 5 ? -5 : i == 1500 ? 0 : i));
    assert(rows[0][i] == i + 1 && rows[1][i] == (i == 7 ? 0 : i + 1) && rows[2][i] == i + 1);
  }
  assert(pairs[3].a == 6 && pairs[3].b == 99 && pairs[600].a == 1 && pairs[600].b == 0);
  assert(pairs[1023].b == 2047 && padded[1].b == 2 && padded[1000].b == 996);
}
