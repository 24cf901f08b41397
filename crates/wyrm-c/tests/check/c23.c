// flags: -std=c23
// What C23 adds and takes away.
#define IS(expr, type) static_assert(_Generic(typeof(expr), type: true, default: false))

constexpr int count = 1'000 / 0b1010;
constexpr struct { int a, b; } pair = {1, 2};
int sized[count + pair.b];
IS(sized, int[102]);
IS(count, const int);
IS((typeof_unqual(count))0, int);
IS(true, bool);
IS(u8"a"[0], unsigned char);

enum byte : unsigned char { LOW, HIGH = 255 };
IS(HIGH, enum byte);
static_assert(sizeof HIGH == 1 && alignof(enum byte) == 1);
enum tight : signed char { OVER = 128 }; // error: not representable in the underlying type

struct same { int a; struct same *next; };
struct same { int a; struct same *next; };
struct same { long a; };                 // error: redefinition of 'same' with different members

int none();
[[nodiscard]] int kept(int, ...);

void body(int) {
    auto inferred = 1.0f;
    static auto text = "text";
    IS(inferred, float);
    IS(text, char *);
    [[maybe_unused]] int *pointer = nullptr, empty[3] = {};
    none(1);                             // error: too many arguments to function call
    kept(1);                             // warning: ignoring return value
    unknown();                           // error: use of undeclared identifier 'unknown'
    int number = nullptr;                // error: incompatible type 'nullptr_t'
    constexpr char narrow = 200;         // error: not exactly representable
label:
    int after_label;
last:
}
