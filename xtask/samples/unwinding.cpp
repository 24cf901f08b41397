// Throws through frames of every shape, and prints each destructor as it runs.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
    std::string name;
    ~Noisy() { std::printf("~%s ", name.c_str()); }
};

struct Custom {
    long double weight;
};

[[gnu::noinline]] static int fail(int kind) {
    if (kind == 0) return 7;  // An early exit that needs no frame.
    Noisy inner{"inner"};
    if (kind == 1) throw 42;
    if (kind == 2) throw std::out_of_range("range");
    if (kind == 3) throw Custom{2.5L};
    throw "text";
}

// Many values stay alive across calls that share a landing pad, in a frame of varying size.
[[gnu::noinline]] static long busy(int kind, long a, long b, double scale) {
    long c = a * b, d = a ^ c, e = b + d, f = e * 3, g = f - a;
    volatile char *buffer = static_cast<char *>(__builtin_alloca(a + 1));
    buffer[a] = 5;
    try {
        std::vector<Noisy> list(2, Noisy{"element"});
        c += fail(0);
        Noisy middle{"middle"};
        d += fail(kind);
    } catch (int number) {
        e += number;
    } catch (const std::logic_error &error) {
        std::printf("[%s] ", error.what());
        throw;
    }
    return a + b + c + d + e + f + g + buffer[a] + long(scale * 2);
}

int main() {
    for (int kind = 0; kind < 5; kind++) {
        Noisy outer{"outer"};
        try {
            std::printf("%ld ", busy(kind, kind + 3, 11, 1.5));
        } catch (const std::exception &) {
            std::printf("exception ");
        } catch (Custom custom) {
            std::printf("%.1Lf ", custom.weight);
        } catch (...) {
            std::printf("other ");
        }
        std::puts("");
    }
}
