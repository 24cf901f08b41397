// Constraints on expressions.
struct pair { int first; const int second; unsigned bit : 1; };
struct opaque;
int takes(int, char *);

void faults(int count, int *ints, char *chars, const char *text, struct pair pair, struct opaque *opaque) {
    cuont = 1;              // error: use of undeclared identifier 'cuont'; did you mean 'count'?
    absent();               // error: call to undeclared function 'absent'
    count = pair.frist;     // error: no member named 'frist' in 'struct pair'; did you mean 'first'?
    count = pair->first;    // error: is not a pointer; did you mean to use '.'?
    count = opaque->member; // error: incomplete definition of type 'struct opaque'
    count = *count;         // error: indirection requires pointer operand ('int' invalid)
    count = ints + ints;    // error: invalid operands to binary expression ('int *' and 'int *')
    count = 1.0 % 2;        // error: invalid operands to binary expression ('double' and 'int')
    count = -ints;          // error: invalid argument type 'int *' to unary expression
    count = pair;           // error: assigning to 'int' from incompatible type 'struct pair'
    count = ints;           // error: incompatible pointer to integer conversion
    count = count();        // error: called object type 'int' is not a function
    count = takes(1);       // error: too few arguments to function call, expected 2, have 1
    count = takes(1, ints); // error: incompatible pointer types passing 'int *'
    count = (int)pair;      // error: where arithmetic or pointer type is required
    count = sizeof *opaque; // error: invalid application of 'sizeof' to an incomplete type
    count = 1 ? pair : 0;   // error: incompatible operand types
    count = 08;             // error: invalid digit '8' in octal constant
    count = 1.0x;           // error: invalid suffix 'x' on floating constant
    count + 1 = 2;          // error: expression is not assignable
    pair = pair;            // error: has a const-qualified member
    *text = 0;              // error: const-qualified type 'const char'
    opaque++;               // error: arithmetic on a pointer to an incomplete type
    ints = &pair.bit;       // error: address of bit-field requested
    chars = text;           // warning: discards qualifiers
    count = ints == chars;  // warning: comparison of distinct pointer types
    count = _Generic(1.0, int: 1); // error: not compatible with any generic association
}
