// Attributes whose arguments or position decide what they mean.
// with: checks

// ir: llvm.sadd.with.overflow
__attribute__((no_sanitize("address"))) int checked(int n) { return n + 1; }
// ir-not: llvm.smul.with.overflow
__attribute__((no_sanitize("thread", "integer"))) int unchecked(int n) { return n * n; }

// ir: define dso_local ptr @borrow()
void give_back(void *p) {}
__attribute__((malloc(give_back))) void *borrow(void) { return 0; }

// It is the function behind the result that never returns.
void(__attribute__((noreturn)) * handler(void))(void) { return 0; }

// ir: @widen(i8 noundef signext
typedef union { signed char number; unsigned char bits; } __attribute__((transparent_union)) byte;
int widen(byte it) { return it.number; }

// ir: noinline..optnone
#pragma clang optimize off
int as_written(void) { return 0; }
#pragma clang optimize on

int main(void) { return handler() != 0 || widen((signed char)-3) != -3; }
