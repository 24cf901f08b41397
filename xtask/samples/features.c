/* A tour of what C puts into IR: initializers, atomics, varargs, vectors, wide types, jumps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct node { const char *name; struct node *next; unsigned kind : 3, size : 21; double weight; };
struct big { long words[5]; };
union pun { float real; uint32_t bits; };
enum color { RED = -1, GREEN, BLUE = 1u << 30 };
typedef int lanes __attribute__((vector_size(16)));

static struct node nodes[3] = {{"a\n\"", &nodes[1], 1, 70000, 0.1}, {"b", &nodes[2], 7, 9, -0.0}};
static const char *tail = &"constant"[3];
static _Thread_local int per_thread = 5;
static atomic_long counter;
static jmp_buf escape;
static int started;
long double third = 1.0L / 3;
__attribute__((weak)) int overridable(int x) { return x + 1; }
extern int absent(void) __attribute__((weak));
int other_name(int) __attribute__((alias("overridable")));

__attribute__((constructor)) static void start(void) { started = 1; }

static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--) total += va_arg(list, double);
    va_end(list);
    return total;
}

static int interpret(const unsigned char *code) {
    static const void *const labels[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *labels[*code++];
add: value += 3; goto *labels[*code++];
twice: value *= 2; goto *labels[*code++];
stop: return value;
}

__attribute__((noinline)) struct big shift(struct big in, int by) {
    struct big out;
    for (int i = 0; i < 5; i++) out.words[i] = in.words[(i + by) % 5];
    return out;
}

static const char *describe(enum color color) {
    switch (color) {
    case RED: return "red";
    case GREEN: return "green";
    default: return "blue";
    }
}

static int triangle(int n) {
    int row[n];
    for (int i = 0; i < n; i++) row[i] = i ? row[i - 1] + i : 0;
    return row[n - 1];
}

int main(int argc, char **argv) {
    for (struct node *n = nodes; n->next; n = n->next)
        printf("%s %u %u %g\n", n->name, n->kind, n->size, n->weight);
    long expected = 2;
    atomic_fetch_add(&counter, 2);
    atomic_compare_exchange_strong(&counter, &expected, 40);
    atomic_thread_fence(memory_order_seq_cst);
    printf("%s %d %ld %d\n", tail, per_thread += argc, atomic_load(&counter), started);
    printf("%.3f %.18Lf\n", sum(3, 1.5, 2.25, -1e3), third * argc);
    printf("%d %d %d\n", interpret((const unsigned char[]){0, 1, 0, 1, 2}), other_name(1), !absent);
    struct big b = shift((struct big){{1, 2, 3, 4, 5}}, argc);
    printf("%ld %s %d\n", b.words[4], describe(argc - 2), triangle(argc + 9));
    unsigned __int128 wide = ((unsigned __int128)0x123456789abcdef << 60) * (argc + 6) / 11;
    printf("%lx %lx\n", (unsigned long)(wide >> 64), (unsigned long)wide);
    lanes v = (lanes){1, 2, 3, argc} * 3;
    v += __builtin_shufflevector(v, v, 3, 2, 1, 0);
    int product, overflowed = __builtin_mul_overflow(v[0], 1 << 28, &product);
    printf("%d %d %x %d\n", v[1], overflowed, (union pun){argc * 1.5f}.bits, __builtin_clz(v[2]));
    unsigned swapped = argc;
    __asm__("bswap %0" : "+r"(swapped));
    if (!setjmp(escape)) longjmp(escape, 1);
    printf("%x %d\n", swapped, __builtin_expect(strlen(argv[0]) > 0, 1) != 0);
    return 0;
}
