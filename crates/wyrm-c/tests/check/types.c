// The types of constants, conversions and operators.
#define IS(expr, type) _Static_assert(__builtin_types_compatible_p(__typeof__(expr), type), #expr)

IS(2147483648, long);
IS(0x80000000, unsigned);
IS(1ull, unsigned long long);
IS('a', int);
IS(u'a', unsigned short);
IS(L"ab" "c", int[4]);
IS(1.f16, _Float16);
IS(2.0if, _Complex float);
IS(3uwb, unsigned _BitInt(2));
IS(1u + 1L, long);
IS(1ul + 1LL, unsigned long long);
IS((char)1 << 1L, int);
IS((_BitInt(7))1 + (_BitInt(9))1, _BitInt(9));
IS(1.0f * 2.0i, _Complex double);

struct { unsigned narrow : 31, full : 32; unsigned long wide : 33, small : 3; } bits;
IS(+bits.narrow, int);
IS(+bits.full, unsigned);
IS(+bits.wide, unsigned long);
IS(+bits.small, int);

const int *constant;
volatile void *opaque;
IS(1 ? constant : (void *)0, const int *);
IS(1 ? constant : opaque, const volatile void *);

typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));
floats lanes;
IS(lanes < 1, ints);

enum small { SMALL = -1 };
enum large { LARGE = 1L << 40 };
IS(SMALL, int);
IS(LARGE, unsigned long);
IS((enum small)0, int);

extern int completed[];
int completed[3];
IS(completed, int[3]);
int counted[] = {[4] = 1, 2, [1 ... 2] = 3};
IS(counted, int[6]);
int (*(*tangled)(void))[2];
IS(*tangled(), int[2]);
_Static_assert(_Generic("text", char *: 1, default: 0), "the operand decays");
