// What a debugger is asked about C++. A comment such as `@name` marks a line for it.

namespace geometry {
struct Base {
  int id = 7;
  virtual int sides() const { return 0; }
};

template <typename T, int Count> struct Polygon : virtual Base {
  static constexpr int limit = -3;
  static int made;
  T lengths[Count];
  int sides() const override;
};

template <typename T, int Count> int Polygon<T, Count>::made = 2;

template <typename T, int Count> __attribute__((noinline)) int Polygon<T, Count>::sides() const {
  return Count + id + made; // @sides
}

enum class Kind : char { Open, Closed };
} // namespace geometry

using namespace geometry;
Kind kind = Kind::Closed;

int main() {
  Polygon<short, 3> triangle;
  for (short i = 0; i < 3; i++)
    triangle.lengths[i] = i + 3;
  const Base &base = triangle;
  return base.sides() + triangle.limit != 9;
}
