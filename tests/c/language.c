// The corners of the language in which the checker decides what a program computes.
#include <assert.h>
#include <string.h>

static int calls;
static int next(void) { return ++calls; }

struct inner { int x, y; };
struct outer { struct inner a[2]; union { char c; long l; }; char s[4]; int bit : 3; };

static void initializers(void) {
  static struct outer elided = {1, 2, 3, 4, 5, "ab", -1};
  assert(elided.a[1].y == 4 && elided.l == 5 && !strcmp(elided.s, "ab") && elided.bit == -1);
  static struct outer redone = {.a[0].x = 1, .l = -1, .a[0] = {.y = 2}, .c = 7, .s = "abc", .s[1] = 'x'};
  assert(redone.a[0].x == 0 && redone.a[0].y == 2 && redone.l == 7 && !strcmp(redone.s, "axc"));

  struct inner pair = {8, 9};
  struct outer local = {.a[1] = pair, .a[1].y = 1, .a[0].x = 1, 2};
  assert(local.a[0].y == 2 && local.a[1].x == 8 && local.a[1].y == 1);
  calls = 0;
  int grid[3][3] = {[0 ... 1][1 ... 2] = next(), 5};
  assert(calls == 1 && grid[0][2] == 1 && grid[1][0] == 0 && grid[2][0] == 5);

  static struct { int count; short rest[]; } open = {2, {10, 20}};
  static const char *const words[] = {"one", &"two"[1]};
  assert(open.rest[1] == 20 && !strcmp(words[1], "wo"));
  _Complex double parts = {1, 2};
  assert(__real__ parts == 1 && __imag__ parts == 2);
}

static int last(int rows, int columns, int (*table)[rows][columns++]) {
  return (*table)[rows - 1][columns - 2] + sizeof **table;
}

static void variable_lengths(int n) {
  typedef int row[n++];
  row table[2];
  table[1][2] = 5;
  assert(n == 4 && sizeof table == 24 && last(2, 3, &table) == 17);
  assert(sizeof(char[n++]) == 4 && sizeof(char (*)[n]) == 8 && n == 5);
  __typeof__(table[n++ % 2]) copy;
  assert(n == 6 && sizeof copy == 12);
}

static double old_style(narrow, real) char narrow; float real; { return narrow + real; }

typedef union { int *ints; const char *text; } either __attribute__((transparent_union));
static int first(either it) { return *it.text; }

static void conversions(void) {
  struct { unsigned small : 3; unsigned long wide : 40; } bits = {1, 1};
  assert(bits.small - 2 < 0 && bits.wide - 2 > 0 && (bits.small = 9) == 1);
  unsigned char byte = 200;
  byte /= -2;
  _Bool flag = 0;
  flag--;
  int truncated = 3;
  truncated *= 1.5;
  assert(byte == 156 && flag == 1 && truncated == 4);
  calls = 0;
  assert((next() ?: 9) == 1 && calls == 1);
  assert(old_style(257, 0.5) == 1.5 && first("a") == 'a');
  _Float16 big = 2048, one = 1;
  assert(big + one + one == 2050);
}

static int local_labels(int n) {
#define SIGN(x) ({ __label__ done; int sign = 0; if (!(x)) goto done; sign = (x) < 0 ? -1 : 1; done: sign; })
  static const int distances[] = {&&zero - &&zero, &&one - &&zero};
  goto *(&&zero + distances[SIGN(n) * SIGN(n)]);
zero:
  return 10;
one:
  return 11;
}

int main(void) {
  initializers();
  variable_lengths(3);
  conversions();
  assert(local_labels(0) == 10 && local_labels(-4) == 11);
  assert(*(void **)__builtin_thread_pointer() == __builtin_thread_pointer());
  assert(__builtin_LINE() == __LINE__ && !strcmp(__builtin_FILE(), __FILE__));
}
