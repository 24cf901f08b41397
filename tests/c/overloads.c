// overloadable, enable_if and pass_object_size.
#include <assert.h>
#include <stddef.h>

#define OVERLOAD __attribute__((overloadable))

struct point { int x; };
int kind(int, ...) { return 0; }
OVERLOAD int kind(long) { return 1; }         // ir: define ..@_Z4kindl(
OVERLOAD int kind(double) { return 2; }       // ir: define ..@_Z4kindd(
OVERLOAD int kind(const char *) { return 3; } // ir: define ..@_Z4kindPKc(
OVERLOAD int kind(void *) { return 4; }
OVERLOAD int kind(struct point) { return 5; } // ir: define ..@_Z4kind5point(
// ir: define ..@_Z4kindPKcS0_PFvP5pointES2_z(
OVERLOAD int kind(const char *, const char *, void (*)(struct point *), struct point *, ...) { return 6; }

static OVERLOAD int is_small(int n) __attribute__((enable_if(n < 10, ""))) { return 1; }
static int is_small(int n) { return 0; }

// ir: define ..@_Z4roomPvU17pass_object_size1Pi(
OVERLOAD size_t room(void *const p __attribute__((pass_object_size(1))), int *other) __attribute__((nonnull(1))) {
  return __builtin_object_size(p, 1) + (other != NULL);
}
size_t room(void *p, int *other) { return 0; }

int main(int count, char **words) {
  assert(kind(1) == 0 && kind((char)1) == 0 && kind(1, 2) == 0);
  assert(kind(1L) == 1 && kind(1.0) == 2 && kind(1.0f) == 2);
  assert(kind("") == 3 && kind(&count) == 4 && kind((struct point){}) == 5);
  assert(kind("", *words, 0, NULL, 1) == 6);

  assert(is_small(9) && !is_small(10) && !is_small(count));

  struct { char name[12], rest[20]; } user;
  assert(room(user.name + 2, NULL) == 10 && room(*words, NULL) == (size_t)-1);
  size_t (*pointer)(void *, int *) = room;
  assert(pointer(user.name, NULL) == 0);
}
