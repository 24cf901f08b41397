// What the optimizer is told, and what it is spared.
#include <assert.h>

struct pair { int first; float second; };
struct big { long words[4]; };

// ir: define ..@scaled(ptr noundef noalias
// ir: mul nsw i32
// ir: load float..!tbaa
// ir: !"pair"
int scaled(struct pair *restrict p, int by) { return p->first * by + (int)p->second; }

// ir: define ..@make(ptr ..dead_on_unwind..sret
struct big make(long word) { return (struct big){{word, 2}}; }

// ir: branch_weights
int rare(int x) { if (__builtin_expect(x < 0 || x > 9, 0)) return -1; return x; }

// ir: call void @llvm.memcpy.inline
void copy(char *to, const char *from) { __builtin_memcpy_inline(to, from, 1000); }

// ir-not: @unused
static inline int unused(void) { return 1; }

// ir-not: call ..@never
void never(void);

int main(void) {
  // ir: llvm.lifetime.start
  struct pair p = {3, 2.5f};
  if (sizeof p == 1) never();
  assert(scaled(&p, 2) == 8 && make(7).words[0] == 7 && make(7).words[3] == 0);
  assert(rare(3) == 3 && rare(10) == -1);
}
