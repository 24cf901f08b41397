// Sizes, alignments and offsets, as the System V ABI has them.
#include <stddef.h>
#define LAYOUT(type, size, align) _Static_assert(sizeof(type) == size && _Alignof(type) == align, #type)
#define PACKED __attribute__((packed))
#define ALIGNED(n) __attribute__((aligned(n)))

LAYOUT(struct { char c; long double d; }, 32, 16);
LAYOUT(struct { char a : 7; char b : 2; }, 2, 1);
LAYOUT(struct { char a; int b : 25; }, 8, 4);
LAYOUT(struct { char a; int : 0; char b; }, 5, 1);
LAYOUT(struct { char a; long : 9; }, 3, 1);
LAYOUT(struct PACKED { char a : 7; int b : 31; }, 5, 1);
LAYOUT(struct PACKED { char a; int b ALIGNED(2); }, 6, 2);
LAYOUT(struct { char a; int b : 3 ALIGNED(8); }, 16, 8);
LAYOUT(union { int a : 3; char b; }, 4, 4);
LAYOUT(union { long : 17; char b; }, 3, 1);
LAYOUT(struct { }, 0, 1);
LAYOUT(struct { char n; int rest[]; }, 4, 4);
LAYOUT(struct { _Alignas(32) char c; }, 32, 32);
LAYOUT(_Atomic struct { char c[3]; }, 4, 4);
LAYOUT(_BitInt(17), 4, 4);
LAYOUT(_BitInt(129), 24, 8);
LAYOUT(_Complex float, 8, 4);
enum PACKED small { SMALL = 255 };
enum large { LARGE = 1L << 32 };
LAYOUT(enum small, 1, 1);
LAYOUT(enum large, 8, 8);

#pragma pack(push, outer, 2)
LAYOUT(struct { char a; long b; }, 10, 2);
LAYOUT(struct { char a; int b : 31; }, 6, 2);
#pragma pack(push, 1)
LAYOUT(struct { char a; int b ALIGNED(8); }, 5, 1);
#pragma pack(pop, outer)
LAYOUT(struct { char a; long b; }, 16, 8);

typedef int loose ALIGNED(1);
typedef unsigned word __attribute__((mode(DI)));
typedef short lanes __attribute__((vector_size(32)));
LAYOUT(struct { char a; loose b; }, 5, 1);
LAYOUT(word, 8, 8);
LAYOUT(lanes, 32, 32);

struct nest { char a; union { short b; struct { char c; int d[4]; }; }; };
_Static_assert(offsetof(struct nest, d[2]) == 16, "through anonymous members");
