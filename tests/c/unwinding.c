// Cleanups run, innermost first, when a thread's exit unwinds through them.
// with: exceptions
// ir: personality ptr @__gcc_personality_v0
#include <assert.h>
#include <pthread.h>

static int order;
static void record(int *digit) { order = order * 10 + *digit; }
static void maybe_exit(int *exits) { if (*exits) pthread_exit(0); }

static void *thread(void *exits) {
  __attribute__((cleanup(record))) int outer = 1;
  int scratch[outer + 1];
  scratch[0] = 0;
  maybe_exit(scratch);
  {
    __attribute__((cleanup(record))) int inner = 2;
    maybe_exit(exits);
  }
  order = 9;
  return 0;
}

int main(void) {
  pthread_t id;
  assert(!pthread_create(&id, 0, thread, &(int){1}) && !pthread_join(id, 0) && order == 21);
}
