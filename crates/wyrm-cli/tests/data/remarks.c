// Each `says:` comment is part of the one remark on its line.
int outside(int);
static int small(int n) { return n + 1; }
__attribute__((noinline)) static int kept(int n) { return n * n; }
__attribute__((always_inline)) static inline int forced(int n) { return n - 1; }
__attribute__((weak)) int weak(int n) { return n; }
int sum_all(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); return __builtin_va_arg(l, int); }
#define TEN(x) x x x x x x x x x x
int large(int n) { TEN(TEN(n = n * n + 3;)) return n; }
int depth(int n) {
  return n < 2 ? n : depth(n / 2) / n; // says: not inlined into 'depth': it is recursive
}

int calls(int n, int (*pointer)(int)) {
  n = small(n);      // says: 'small' inlined into 'calls': it costs 1, and the limit
  n = forced(n);     // says: 'forced' inlined into 'calls': it is marked always_inline
  n = kept(n);       // says: 'kept' not inlined into 'calls': it or the call is marked noinline
  n = outside(n);    // says: its definition is not in this module
  n = weak(n);       // says: another definition may replace it
  n = sum_all(n, 1); // says: a variable number of arguments
  n = large(n);      // says: it costs 200, and the limit for this call is
  return pointer(n); // says: it goes through a pointer
}

#define EACH for (long i = 0; i < n; i++)
void add(int *a, int *b, long n) { EACH a[i] += b[i]; }                  // says: vectorized loop: 8 iterations
void clamp(int *a, long n) { EACH a[i] = a[i] < 0 ? 0 : a[i]; }          // says: vectorized loop
float total(float *a, long n) { float s = 0; EACH s += a[i]; return s; } // says: needs -ffast-math
long find(int *a, long n) { EACH if (a[i] == 7) return i; return 0; }    // says: left from the middle
void gather(int *a, int *b, long n) { EACH a[i] = a[b[i]]; }             // says: does not advance by a constant
void mark(int *a, int *b, long n) { EACH if (b[i]) a[i] = 1; }           // says: a `store` that only some
void chain(int *a, long n) { EACH a[i + 1] = a[i] * 3; }                 // says: not vectorized
void poke(volatile int *a, long n) { EACH a[i] = 1; }                    // says: volatile or atomic
int hash(int *a, long n) { int h = 0; EACH h = h * 31 + a[i]; return h; } // says: depends on its own value
int length(int *a) { int n = 0; while (*a++ > 0) n += 3; return n; }     // says: iterations is not known
void clear(int *a, long n) { EACH a[i] = 0; }                            // says: became memset
void three(volatile int *a) { long n = 3; EACH *a = i; }                 // says: unrolled loop completely: 3
