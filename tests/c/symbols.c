// Linkage, fortified library calls and what runs before main.
#define _FORTIFY_SOURCE 3
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int order;
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }

int target(void) { return 7; }
int other_name(void) __attribute__((alias("target")));
int renamed(void) asm("target");
extern int absent(void) __attribute__((weak));
#pragma weak missing_before
extern int missing_before, missing_after;
#pragma weak missing_after
static int missing(void) __attribute__((weakref("nowhere")));
__attribute__((section("own_section"), used)) static const int entry = 5;
extern const int __start_own_section[];
static _Thread_local int per_thread[2] = {3, 4};

static long count_down(long left, long sum) {
  if (!left) return sum;
  __attribute__((musttail)) return count_down(left - 1, sum + 1);
}

int main(int count, char **arguments) {
  assert(order == 12 && other_name() == 7 && renamed() == 7 && !absent);
  const _Bool before = &missing_before, after = &missing_after, referred = missing;
  assert(!before && !after && !referred);
  assert(__start_own_section[0] == 5 && per_thread[count] == 4);
  assert(count_down(10000000, 0) == 10000000);
  char buffer[16];
  memcpy(buffer, arguments[0], count);
  assert(snprintf(buffer, sizeof buffer, "%d", count) == 1 && read(-1, buffer, count) == -1);
  assert(__builtin_object_size(buffer + 4, 0) == 12);
}
