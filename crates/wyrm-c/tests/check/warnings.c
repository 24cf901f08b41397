// flags: -Wall -Wextra
// The warnings that catch bugs, each beside code that must stay quiet.
int printf(const char *, ...) __attribute__((format(printf, 1, 2)));
int checked(void) __attribute__((warn_unused_result));
void old(void) __attribute__((deprecated("use new")));
_Noreturn void stop(void);
enum colour { RED, GREEN };

static void lonely(void) {}                // warning: unused function 'lonely'
int falls(int n) { if (n) return 1; }      // warning: does not return a value
int stops(int n) { if (n) return 1; stop(); }
int spins(void) { for (;;) {} }
int covers(enum colour c) { switch (c) { case RED: return 1; case GREEN: return 2; } }
int *escapes(void) { int n; return &n; }   // warning: address of stack memory
void ignores(int n) {}                     // warning: unused parameter 'n'

void faults(int n, unsigned u, long l, const char *text, enum colour c) {
    int idle;                              // warning: unused variable 'idle'
    int pair[2] = {0};
    if (n = 1) {}                          // warning: assignment as a condition
    if ((n = 1)) {}
    if (n < u) {}                          // warning: comparison of integers of different signs
    if ((n & 1) < u || 1 < u) {}
    if (sizeof n > 4 && n < u) {}
    n == 1;                                // warning: result unused
    (void)n;
    checked();                             // warning: ignoring return value
    old();                                 // warning: 'old' is deprecated: use new
    printf("%d", l);                       // warning: format specifies type 'int'
    printf("%d %d", n);                    // warning: more '%' conversions than data arguments
    printf(text);                          // warning: format string is not a string literal
    printf("%ld %.*s %zu%%", l, n, text, sizeof n);
    n = pair[3];                           // warning: past the end of the array
    n /= 0;                                // warning: division by zero
    n <<= 32;                              // warning: shift count >= width of type
    if (sizeof n > 4) n >>= 32;
    n = sizeof n == 4 ? n : n >> 32;
    switch (c) { case RED: break; }        // warning: 'GREEN' not handled in switch
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
    if (n < u) {}
#pragma GCC diagnostic pop
spare:;                                    // warning: unused label 'spare'
}
