#define OVERLOAD __attribute__((overloadable))
#define SIZED __attribute__((pass_object_size(0)))

OVERLOAD void two(long);
OVERLOAD void two(double);
OVERLOAD int two(double);                  // error: conflicting types
OVERLOAD void old();                       // error: must have a prototype
void positive(int n) __attribute__((enable_if(n > 0, "")));
void fill(char *const p SIZED, unsigned long n)
    __attribute__((diagnose_if(__builtin_object_size(p, 0) < n, "too long", "warning")))
    __attribute__((diagnose_if(n == 0, "nothing to do", "error")));
void number(int n SIZED);                  // error: a parameter that is not a pointer
void (*pointer)(char *p SIZED);            // error: needs a function's declaration

void calls(int n, char *unknown) {
    char buffer[4];
    two(n);                                // error: call to 'two' is ambiguous
    two(unknown);                          // error: no matching function
    (void)&two;                            // error: address of overloaded 'two' is ambiguous
    (void)&fill;                           // error: 'fill' can only be called
    void literal(void) __attribute__((enable_if((int){1}, "")));
    literal();                             // error: no matching function
    positive(1);
    positive(0);                           // error: no matching function
    positive(n);                           // error: no matching function
    fill(buffer, 4), fill(buffer, n), fill(unknown, 5);
    fill(buffer, 5);                       // warning: too long
    fill(buffer, 0);                       // error: nothing to do
    fill(buffer);                          // error: too few arguments
}
