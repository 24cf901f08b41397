// What the evaluator folds, and what it refuses.
enum { FOUR = sizeof(int), NEXT };
static const int known = 3;
int array[8];

_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && -1u >> 31 == 1, "integers");
_Static_assert((int)2.9 == 2 && (_Bool)0.1 && (unsigned char)-1 == 255, "conversions");
_Static_assert((unsigned __int128)1 << 100 > ~0ull, "wide integers");
_Static_assert(1 || 1 / 0, "an operand that is not evaluated");
_Static_assert(0.1 + 0.2 != 0.3 && 0.1L != 0.1 && 0x1p-1074 > 0, "floats");
_Static_assert(__imag__((1.0 + 2.0i) * (3.0 + 4.0i)) == 10, "complex numbers");
_Static_assert(&array[5] - &array[NEXT] == 0 && "abc"[1] == 'b' && known == 3, "objects");
_Static_assert(__builtin_popcount(255) + __builtin_strlen("ab") == 10, "builtins");

int *inside = &array[2] + 1;
long as_integer = (long)&array + 4;
int *literal = (int[]){1, 2};
int folded[known];

int unknown;
int copied = unknown;            // error: initializer element is not a compile-time constant
short cut = (short)(long)array;  // error: initializer element is not a compile-time constant
enum { VARIES = unknown };       // error: expression is not an integer constant expression
enum { REAL = 1.5 };             // error: must have integer type, not 'double'
_Static_assert(FOUR == 8, "no"); // error: static assertion failed: no
_Thread_local int own;
int *of_thread = &own;           // error: initializer element is not a compile-time constant
