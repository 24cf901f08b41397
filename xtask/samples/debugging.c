// What the scripted debugger sessions look at. A comment such as `@name` marks a line for them.

#include <stdbool.h>
#include <stddef.h>

enum colour { RED, GREEN = 5, BLUE = -2 };
enum { LIMIT = 77 };
typedef float lanes __attribute__((vector_size(16)));
typedef unsigned long counter;
typedef const counter fixed_counter;

struct point { int x, y; };
struct shape {
  const char *name;
  struct point corners[2];
  enum colour colour;
  unsigned low : 3;
  int high : 13;
  union { short half; unsigned char bytes[2]; };
  int (*measure)(const struct shape *, ...);
  struct shape *next;
};

volatile int sink;
_Atomic int visits = 3;
_Thread_local long per_thread = 41;
double _Complex wave = 1.5 + 2.0i;
long double precise = 0.25L;
__int128 wide = (__int128)1 << 70;
lanes quartet = {1, 2, 3, 4};
fixed_counter total = 9;
short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};

__attribute__((noinline)) void observe(int value) {
  sink = value; // @observe
}

static inline int inner(int depth) {
  observe(depth + 1); // @inner
  return depth * 2;
}

static inline int outer(int width) {
  int doubled = inner(width + 10); // @outer
  observe(width);
  return doubled + width;
}

__attribute__((noinline)) int area(const struct shape *shape, ...) {
  struct point size = {shape->corners[1].x - shape->corners[0].x, shape->corners[1].y};
  observe(size.x); // @area
  observe(size.y);
  return size.x * size.y;
}

__attribute__((noinline)) int arrays(int count, struct shape copy, bool flag, double ratio) {
  static int calls = 100;
  _Alignas(64) int aligned = 12;
  int squares[count];
  for (int i = 0; i < count; i++)
    squares[i] = i * i;
  calls++;
  {
    int count = 1234;
    observe(count); // @shadow
  }
  if (flag)
    goto done;
  sink = 0;
done:
  observe(squares[count - 1] + copy.high + calls + aligned + (int)ratio); // @done
  return LIMIT;
}

int main(int argc, char **argv) {
  struct shape square = {"square", {{1, 2}, {4, 6}}, BLUE, 5, -100, {.half = 258}, area, NULL};
  per_thread += argc; // @start
  int result = outer(argc); // @main
  result += square.measure(&square); // @next
  result += arrays(argc + 3, square, argv != NULL, 2.5);
  return result != 118;
}
