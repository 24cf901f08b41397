// Each way in which control can arrive by an indirect branch.
#include <setjmp.h>

int work(int);
void release(int *);

__attribute__((noinline)) static int direct(int x) { return work(x) + 1; }
static int taken(int x) { return direct(x) + direct(x + 1); }
int (*pointer)(int) = taken;

int dispatch(int x) {
  switch (x) {
  case 0: return work(7) + 1;
  case 1: return work(x) * 3;
  case 2: return work(9) - 5;
  case 3: return work(4) ^ 6;
  case 4: return work(8) / 7;
  case 5: return work(2) & 8;
  }
  return 0;
}

int threaded(const char *code) {
  static void *const handlers[] = {&&step, &&stop};
step:
  work(1);
  goto *handlers[(int)*code++];
stop:
  return 0;
}

int twice(jmp_buf place) { return setjmp(place) ? 1 : work(0); }

int unwinds(void) {
  int resource __attribute__((cleanup(release))) = 0;
  return work(0);
}
