// Each case makes one fault, by as much as its second argument says, for a protection to stop.
#define _GNU_SOURCE
#include <alloca.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define OPAQUE __attribute__((noinline))
#define USE(pointer) asm volatile("" : : "r"(pointer) : "memory")

static size_t excess;
static char text[4096], variable[16];

// Returns a string that fills `size` bytes, and the excess.
static OPAQUE const char *filling(size_t size) {
  memset(text, 'x', sizeof text);
  text[size + excess - 1] = 0;
  return text;
}

static OPAQUE void scribble(volatile char *bytes, size_t count) {
  while (count--) bytes[count] = 'x';
}

static OPAQUE void smash(void) { char local[16]; scribble(local, 16 + excess); }
static OPAQUE void smash_vla(void) { char local[strlen(variable) + 16]; scribble(local, 16 + excess); }

static OPAQUE void local(void) { char to[16]; memcpy(to, text, 16 + excess); USE(to); }
static OPAQUE void global(void) { strcpy(variable + 4, filling(12)); }
static OPAQUE void format(void) { char to[16]; sprintf(to, "%s%d", filling(15), 1); USE(to); }
static OPAQUE void heap(void) { char *to = malloc(16); memset(to, 1, 16 + excess); USE(to); }
static OPAQUE void input(void) { char to[16]; USE(read(open("/dev/zero", O_RDONLY), to, 16 + excess)); }
static OPAQUE void either(void) {
  char small[8], large[16], *to = *variable ? small : large;
  memset(to, 1, 16 + excess);
  USE(to);
}
static OPAQUE void member(void) {
  struct { char name[16], secret[64]; } user;
  sprintf(user.name, "%s%d", filling(15), 1);
  USE(&user);
}

// Only _FORTIFY_SOURCE=3 knows these sizes.
static volatile size_t sixteen = 16;
__attribute__((alloc_size(2, 3))) static OPAQUE void *pool(int kind, size_t size, size_t count) {
  return kind ? NULL : text + size * count;
}
static OPAQUE void sized(void) { char *to = calloc(sixteen, 1); strcpy(to, filling(16)); USE(to); }
static OPAQUE void own(void) { char *to = pool(0, sixteen, 2); memset(to, 1, 32 + excess); USE(to); }
static OPAQUE void vla(void) { char to[sixteen]; memcpy(to, text, 16 + excess); USE(to); }
static OPAQUE void offset(void) { char to[32]; memcpy(to + sixteen, text, 16 + excess); USE(to); }
static OPAQUE void walk(void) {
  char to[64];
  for (char *at = to; at < to + 64; at += sixteen) memset(at, 1, sixteen + excess);
  USE(to);
}

// These run on a stack of four pages with a guard page below, and below that memory in use.
enum { PAGE = 4096, LEAP = 64 * PAGE };
static OPAQUE void frame(void) { char large[LEAP]; scribble(large, 1); }
static OPAQUE void pages(void) { char large[7 * PAGE]; scribble(large, 1); }
static OPAQUE void dynamic(void) { scribble(alloca(LEAP + sixteen), 1); }
static OPAQUE void aligned(void) { _Alignas(LEAP) char small[16]; scribble(small, 1); }
static OPAQUE void aligned_dynamic(void) { scribble(__builtin_alloca_with_align(sixteen, 8 * LEAP), 1); }

static void on_small_stack(void (*function)(void)) {
  char *memory = mmap(0, 8 * LEAP, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *guard = (char *)((size_t)memory & -LEAP) + 6 * LEAP + LEAP / 2;
  mprotect(guard, PAGE, PROT_NONE);
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = 4 * PAGE};
  there.uc_link = &here;
  makecontext(&there, function, 0);
  swapcontext(&here, &there);
}

int main(int, char **arguments) {
  excess = atoi(arguments[2]);
#define CASE(name, run) if (!strcmp(arguments[1], #name)) return run, 0;
#define PLAIN(name) CASE(name, name())
#define CLASH(name) CASE(name, on_small_stack(name))
  PLAIN(smash) PLAIN(smash_vla) PLAIN(local) PLAIN(global) PLAIN(format) PLAIN(heap) PLAIN(input)
  PLAIN(either) PLAIN(member) PLAIN(sized) PLAIN(own) PLAIN(vla) PLAIN(offset) PLAIN(walk)
  CLASH(frame) CLASH(pages) CLASH(dynamic) CLASH(aligned) CLASH(aligned_dynamic)
  return 2;
}
