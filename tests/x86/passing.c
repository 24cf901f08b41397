/* The other side of the calls in passing.ll. */

struct three_floats { float x, y, z; };
struct four_words { long words[4]; };

struct four_words four_words(long first);
long variadic(int pairs, ...);

__int128 c_last_register(long a, long b, long c, long d, long e, __int128 wide, long last) {
    return a + b + c + d + e + wide + last;
}

struct three_floats c_scale(struct three_floats v, int factor) {
    return (struct three_floats){v.x * factor, v.y * factor, v.z * factor};
}

_Complex long double c_complex(long double real, __float128 imaginary) {
    return __builtin_complex(real, (long double)imaginary);
}

long c_calls_back(void) {
    struct four_words four = four_words(1000);
    long sum = variadic(10, 1L, 9., 2L, 8., 3L, 7., 4L, 6., 5L, 5., 6L, 4., 7L, 3., 8L, 2., 9L, 1.,
                        10L, 0., 110.L);
    return four.words[0] + four.words[1] + four.words[2] + four.words[3] + sum;
}

// Only the lowest bit counts of an `i1` without `zeroext`.
int loose_parameters(int first, long, long, long, long, long, int on_stack);
int c_passes_loose_bits(void) { return loose_parameters(0xfe, 0, 0, 0, 0, 0, 0xff); }
int c_loose_bit(void) { return 0xfe; }
struct two_words { long tag, bit; } c_loose_pair(void) { return (struct two_words){0xff, 0xfe}; }

long c_takes_copy(struct four_words copy, int extended) { return copy.words[3] + extended; }
