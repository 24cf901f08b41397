// Jumps of every kind, and the scopes that they leave.
#include <assert.h>
#include <string.h>

static char trace[32];
static void note(char *letter) { strncat(trace, letter, 1); }
#define GUARD(letter) __attribute__((cleanup(note))) char letter = #letter[0]

static int leave(int how) {
  GUARD(a);
  for (int round = 0; round < 2; round++) {
    GUARD(b);
    if (how == 0) continue;
    if (how == 1) break;
    GUARD(c);
    if (how == 2) return strlen(trace);
    goto end;
  }
end:
  return -1;
}

static int ranges(long x) {
  switch (x) {
  case -5 ... 5: return 1;
  case 100 ... 100000: return 2;
  default: if (0) { case 7: return 3; } return 4;
  }
}

static int threaded(const char *code) {
  static const int offsets[] = {&&stop - &&stop, &&add - &&stop, &&twice - &&stop};
  int value = 0;
#define NEXT goto *(&&stop + offsets[*code++ - '0'])
  NEXT;
add: value++; NEXT;
twice: value *= 2; NEXT;
stop: return value;
}

static long arrays(int n) {
  long sum = 0;
  for (int round = 0; round < 100000; round++) {
    int grid[n][n + 100];
    grid[n - 1][3] = round & 1;
    if (round & 2) continue;
    sum += grid[n - 1][3] + (&grid[2] - &grid[0]) + sizeof grid[0];
  }
  return sum;
}

static int bypassed(int skip) {
  if (skip) goto after;
  const int set = 5;
after:
  return skip ? 0 : set;
}

static void *buffer[5];
__attribute__((noinline)) static void jump_back(void) { __builtin_longjmp(buffer, 1); }
static int survives_jump(int kept) {
  if (__builtin_setjmp(buffer)) return kept;
  jump_back();
  return 0;
}

int main(int count, char **arguments) {
  assert(survives_jump(count + 6) == 7);
  const char *expected[] = {"bba", "ba", "cba", "cba"};
  for (int how = 0; how < 4; how++) {
    *trace = 0;
    assert(leave(how) == (how == 2 ? 0 : -1) && !strcmp(trace, expected[how]));
  }
  assert(ranges(-5) == 1 && ranges(100000) == 2 && ranges(7) == 3 && ranges(99) == 4);
  assert(threaded("112120") == 10);
  assert(arrays(10) == 25000 + 50000 * 442L);
  assert(bypassed(0) == 5 && bypassed(1) == 0);
  assert(({ int x = 2; x; }) + (0 ?: 3) == 5);
}
