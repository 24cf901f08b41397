// Constraints on declarations.
typedef unsigned long length;
lenght misspelt;              // error: unknown type name 'lenght'; did you mean 'length'?
int twice = 1;
int twice = 2;                // error: redefinition of 'twice'
int changes(int);
int changes(long);            // error: conflicting types for 'changes'
int visible;
static int visible;           // error: static declaration of 'visible' follows non-static
typedef int length;           // error: typedef redefinition with different types
long char odd;                // error: cannot combine these type specifiers
static untyped;               // error: type specifier missing, defaults to 'int'
int negative[-1];             // error: array size is negative
char huge[1L << 40][1L << 40]; // error: array is too large
int returns(void)[2];         // error: function cannot return array
int varies[visible];          // error: not allowed at file scope
struct opaque never;          // error: never completed
int restrict plain;           // error: restrict requires a pointer
_Alignas(1) int loose;        // error: less than the minimum alignment
typedef _Alignas(8) int wide; // error: cannot be applied to a typedef
_Noreturn int still;          // error: '_Noreturn' can only appear on functions
void unbound(int a[2][*]) {}  // error: must be bound in function definition
static int own __attribute__((weak));        // error: cannot be applied to a static declaration
void foreign(void) __attribute__((ms_abi));  // error: the 'ms_abi' attribute is not supported
void strange(void) __attribute__((strange)); // warning: unknown attribute 'strange' ignored
void other(void) __attribute__((alias("absent"))); // error: alias must point to a defined

struct members {
    int same, same;           // error: duplicate member 'same'
    struct members inner;     // error: field has incomplete type 'struct members'
    int wide : 33;            // error: bit-field 'wide' is wider (33 bits) than its type 'int'
    float real : 1;           // error: has non-integral type 'float'
    int open[];               // error: flexible array member 'open' is not at the end
    int last;
};
union members *wrong;         // error: 'members' was declared as another kind of tag

struct point { int x, y; };
struct point named = {.z = 1};  // error: no member named 'z' in 'struct point'
struct point many = {1, 2, 3};  // warning: excess elements
int beyond[2] = {[2] = 1};      // error: index (2) exceeds array bounds (2)
int scalar[2] = 1;              // error: must be an initializer list
char text[2] = "abc";           // warning: initializer-string for char array is too long

void locals(int n) {
    int n;                    // error: redefinition of 'n'
    void nothing;             // error: variable has incomplete type 'void'
    static int fixed[n];      // error: cannot have 'static' storage duration
    int filled[n] = {1};      // error: variable-sized object may not be initialized
}
