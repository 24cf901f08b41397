// What C++ adds to IR: exceptions, virtual calls, templates in comdats and static constructors.
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Shape {
    virtual ~Shape() { std::puts("gone"); }
    virtual double area() const = 0;
};
struct Square final : virtual Shape {
    double side;
    explicit Square(double side) : side(side) {
        if (side < 0) throw std::invalid_argument("negative side");
    }
    double area() const override { return side * side; }
};

template <typename T, int N> struct Ring {
    T items[N] = {};
    T &operator[](int i) { return items[i % N]; }
};

static std::map<std::string, int> counts = {{"one", 1}, {"two", 2}};
thread_local std::string last = "none";

int main() {
    std::vector<std::unique_ptr<Shape>> shapes;
    try {
        for (double side : {2.0, 3.0, -1.0}) shapes.push_back(std::make_unique<Square>(side));
    } catch (const std::exception &error) {
        last = error.what();
    }
    Ring<double, 2> ring;
    int next = 0;
    std::function<void(const Shape &)> note = [&](const Shape &s) { ring[next++] += s.area(); };
    for (auto &shape : shapes) note(*shape);
    double (Shape::*measure)() const = &Shape::area;
    std::printf("%g %g %s %d %d\n", ring[1], (*shapes[0].*measure)(), last.c_str(), counts["two"],
                dynamic_cast<Square *>(shapes[0].get()) != nullptr);
}
