// What constant evaluation must get right, and what it must leave to run time.
#include <assert.h>
#include <fenv.h>

static const _Complex double tiny = 2 / (0x1p600 + 0x1p600i), huge = 2 / (0x1p-600 + 0x1p-600i);

static void round_upward(void) {
#pragma STDC FENV_ACCESS ON
  fesetround(FE_UPWARD);
  static const double nearest = 1.0 / 3;
  const double third = 1.0 / 3;
  double row[] = {1.0 / 3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  assert(third > nearest && row[0] > nearest);
}

int main(void) {
  assert(tiny == 0x1p-600 - 0x1p-600i && huge == 0x1p600 - 0x1p600i);
  round_upward();
}
