/* Runs each case as compiled by both compilers on the same inputs, and prints the number of every
   case whose results differ. The inputs favour the values at which lowerings go wrong. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 2048, INPUT_BYTES = 128 };

typedef void Operation(void *out, const void *a, const void *b, const void *c);

struct Case {
    Operation *ours, *theirs;
    int number, bits, is_float;
};

#include "cases.h"

static uint64_t random_word(void) {
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Runs of equal bits, as in 0, -1, powers of two and the ends of the signed range; or noise. */
static void random_integer(unsigned char *lane, int bits) {
    int kind = random_word() % 6, fill = random_word() % 2, edge = random_word() % (bits + 1);
    if (kind == 1) edge = bits - 1;
    if (kind == 2) edge = random_word() % 3;
    memset(lane, 0, (bits + 7) / 8);
    for (int bit = 0; bit < bits; bit++) {
        int is_noise = kind == 5 || (kind == 4 && bit < edge);
        lane[bit / 8] |= (is_noise ? random_word() >> 20 & 1 : fill ^ (bit < edge)) << bit % 8;
    }
}

static void random_float(unsigned char *lane, int bits) {
    static const double special[] = {0, 0.5, 1, 1.5, 2.5, 1e-6, 1e-40, 1e-310, 1e300, INFINITY, NAN};
    _Float128 value = special[random_word() % (sizeof special / sizeof *special)];
    switch (random_word() % 4) {
    case 0: value = (_Float128)random_word() / (random_word() >> random_word() % 64 | 1); break;
    case 1: value = (_Float128)ldexp(1, (8 << random_word() % 5) - random_word() % 2) - random_word() % 2; break;
    }
    if (random_word() % 2) value = -value;
    switch (bits) {
#ifdef __FLT16_MAX__
    case 16: memcpy(lane, &(_Float16){value}, 2); break;
#else
    case 16: memcpy(lane, &(uint16_t){random_word() & (random_word() % 2 ? 0xfd00 : 0xfbff) & ~0x300}, 2); break;
#endif
    case 32: memcpy(lane, &(float){value}, 4); break;
    case 64: memcpy(lane, &(double){value}, 8); break;
    case 80: memcpy(lane, &(long double){value}, 10); break;
    default: memcpy(lane, &value, 16);
    }
}

static void print_bytes(const char *name, const unsigned char *bytes) {
    printf(" %s=", name);
    for (int index = 0; index < 34; index++) printf("%02x", bytes[index]);
}

static void run(const struct Case *c) {
    static unsigned char inputs[3][2 * INPUT_BYTES], ours[BYTES], theirs[BYTES];
    int size = (c->bits + 7) / 8;
    for (int round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < INPUT_BYTES / 2 + size; at += size) {
            for (int operand = 0; operand < 3; operand++)
                (c->is_float ? random_float : random_integer)(inputs[operand] + at, c->bits);
            if (random_word() % 8 == 0) memcpy(inputs[1] + at, inputs[0] + at, size);
        }
        memset(ours, 0xaa, BYTES);
        memset(theirs, 0xaa, BYTES);
        c->ours(ours, inputs[0], inputs[1], inputs[2]);
        c->theirs(theirs, inputs[0], inputs[1], inputs[2]);
        if (memcmp(ours, theirs, BYTES) != 0) {
            printf("%d", c->number);
            print_bytes("a", inputs[0]);
            print_bytes("b", inputs[1]);
            print_bytes("ours", ours);
            print_bytes("theirs", theirs);
            printf("\n");
            return;
        }
    }
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) run(&cases[index]);
}
