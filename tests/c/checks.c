// Each kind of check traps on the first bad value and not on the last good one.
// with: checks
// ir: call void @llvm.ubsantrap
// ir: attributes ..nomerge
#include <assert.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf recovery;
static void on_trap(int number) { siglongjmp(recovery, number); }
static volatile int max = INT_MAX, one = 1, zero, sink, *volatile null;
static int table[4];
#define TRAPS(statement) if (!sigsetjmp(recovery, 1)) { statement; assert(!#statement); }

int main(void) {
  signal(SIGILL, on_trap);
  TRAPS(sink = max + one);
  TRAPS(sink = max * 2);
  TRAPS(sink = -(-max - 1));
  TRAPS(sink = (-max - 1) / -one);
  TRAPS(sink = one % zero);
  TRAPS(sink = one << 31);
  TRAPS(sink = max >> (one + 31L));
  TRAPS(sink = table[one + 3]);
  TRAPS(sink = *null);
  TRAPS(if (one) __builtin_unreachable());
  signal(SIGILL, SIG_DFL);
  assert(max + zero == max && one << 30 && 1u << (one + 30) && &table[one + 3] - table == 4);
}
