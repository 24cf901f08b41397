// flags: -std=c89 -pedantic
// Old-style C is accepted, and what came later is pointed out.
static counter;
int restrict, inline;

scale(value, factor) float factor; { return helper(value) * factor; }

int narrow(char);
int narrow(c) char c; { return c; }
int differs(int);
int differs(p) char *p; { return *p; } /* error: does not match the prototype */

void later(int n) {
    int array[n];                 /* warning: a variable length array is an extension */
    n = __extension__({ 1; });
    n = ({ 1; });                 /* warning: a statement expression is an extension */
}
