// Prints the first and last byte of each kind of local, on a stack full of the byte 0x53.
#include <alloca.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static OPAQUE void show(const volatile void *object, size_t size) {
  const volatile unsigned char *bytes = object;
  printf("%02x%02x ", bytes[0], bytes[size - 1]);
}

static OPAQUE void soil(void) {
  char secret[8192];
  memset(secret, 0x53, sizeof secret);
  asm volatile("" : : "r"(secret) : "memory");
}

static OPAQUE void locals(int count) {
  long scalar, itself = itself;
  char array[100], variable[count];
  struct { long a; char b; } padded;
  double real;
  show(&scalar, sizeof scalar);
  show(&itself, sizeof itself);
  show(array, sizeof array);
  show(variable, sizeof variable);
  show(&padded, sizeof padded);
  show(alloca(count), count);
  switch (count) {
    char bypassed[40];
  default:
    show(bypassed, sizeof bypassed);
  }
  for (int round = 0; round < 2; round++) {
    volatile int again;
    if (round) show(&again, sizeof again);
    again = 0x53535353;
  }
  show(&real, sizeof real);
}

static OPAQUE void exempt(void) {
  char array[4000] __attribute__((uninitialized));
  show(array + 2000, 1);
}

int main(int count, char **) {
  soil();
  locals(30 + count);
  soil();
  exempt();
}
