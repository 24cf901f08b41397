// Atomic objects of every shape, with and without the library.
#include <assert.h>
#include <stdatomic.h>

struct odd { char bytes[3]; };
struct large { long words[5]; };

int main(void) {
  atomic_int count = 5;
  assert(count++ == 5 && (count *= 3) == 18 && (count -= 0.5) == 17);
  assert(atomic_fetch_or(&count, 2) == 17 && atomic_exchange(&count, 1) == 19);
  int expected = 0;
  assert(!atomic_compare_exchange_strong(&count, &expected, 9) && expected == 1);
  assert(atomic_compare_exchange_strong(&count, &expected, 9) && count == 9);

  _Atomic _Bool flag = 0;
  _Atomic double number = 1;
  _Atomic long double wide = 2;
  assert((flag += 2) == 1 && (number /= 4) == 0.25 && wide++ == 2 && wide == 3);
  long words[4], *_Atomic cursor = words;
  assert(atomic_fetch_add(&cursor, 2) == words && ++cursor == words + 3);

  _Atomic struct odd odd = (struct odd){{1, 2, 3}};
  struct odd guess = {{1, 2, 3}};
  assert(atomic_compare_exchange_strong(&odd, &guess, ((struct odd){{4, 5, 6}})));
  assert(atomic_load(&odd).bytes[2] == 6);
  static _Atomic struct large large;
  large = (struct large){{[4] = 7}};
  assert(atomic_exchange(&large, (struct large){0}).words[4] == 7);

  unsigned char byte = 0xf0;
  assert(__atomic_nand_fetch(&byte, 0x3c, __ATOMIC_RELAXED) == 0xcf);
  assert(__sync_val_compare_and_swap(&byte, 0xcf, 1) == 0xcf && __sync_add_and_fetch(&byte, 1) == 2);
  atomic_flag lock = ATOMIC_FLAG_INIT;
  assert(!atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
  atomic_thread_fence(memory_order_seq_cst);
}
