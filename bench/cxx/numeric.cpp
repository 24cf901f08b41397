// Numeric code behind abstractions: a matrix class, expression templates, std::complex and std::array.
#include <array>
#include <cmath>
#include <complex>
#include <valarray>
#include <vector>

#include "support.h"

template <class T> class Matrix {
  std::size_t side;
  std::vector<T> cells;

public:
  explicit Matrix(std::size_t side) : side(side), cells(side * side) {}
  std::size_t size() const { return side; }
  T &operator()(std::size_t row, std::size_t column) { return cells[row * side + column]; }
  const T &operator()(std::size_t row, std::size_t column) const { return cells[row * side + column]; }
  Matrix operator*(const Matrix &other) const {
    Matrix product(side);
    for (std::size_t i = 0; i < side; ++i)
      for (std::size_t k = 0; k < side; ++k)
        for (std::size_t j = 0; j < side; ++j) product(i, j) += (*this)(i, k) * other(k, j);
    return product;
  }
};

static double heat(Matrix<float> plate) {
  Matrix<float> next = plate;
  for (int step = 0; step < 2500; ++step, std::swap(plate, next))
    for (std::size_t i = 1; i + 1 < plate.size(); ++i)
      for (std::size_t j = 1; j + 1 < plate.size(); ++j)
        next(i, j) = (plate(i - 1, j) + plate(i + 1, j) + plate(i, j - 1) + plate(i, j + 1)) / 4;
  return plate(9, 9);
}

using Complex = std::complex<double>;

static void transform(std::vector<Complex> &data) {
  for (std::size_t half = data.size() / 2; half; half /= 2) {
    Complex step = std::polar(1., -M_PI / half);
    for (std::size_t start = 0; start < data.size(); start += 2 * half) {
      Complex turn = 1;
      for (std::size_t i = start; i < start + half; ++i, turn *= step) {
        Complex a = data[i], b = data[i + half];
        data[i] = a + b, data[i + half] = (a - b) * turn;
      }
    }
  }
}

template <std::size_t N> struct Point : std::array<double, N> {
  template <class F> static Point of(F f) {
    Point result;
    for (std::size_t i = 0; i < N; ++i) result[i] = f(i);
    return result;
  }
  friend Point operator+(const Point &a, const Point &b) { return of([&](auto i) { return a[i] + b[i]; }); }
  friend Point operator*(const Point &a, double k) { return of([&](auto i) { return a[i] * k; }); }
  double square() const {
    double sum = 0;
    for (double part : *this) sum += part * part;
    return sum;
  }
};

static double orbits(Random &random) {
  struct Body { Point<3> place, speed; };
  std::vector<Body> bodies(60);
  for (auto &body : bodies) body.place = Point<3>::of([&](auto) { return random.unit() * 10; });
  for (int step = 0; step < 3000; ++step) {
    for (auto &a : bodies)
      for (const auto &b : bodies) {
        auto apart = b.place + a.place * -1;
        a.speed = a.speed + apart * (1e-4 / (apart.square() + .1));
      }
    for (auto &body : bodies) body.place = body.place + body.speed * .01;
  }
  return bodies[0].place.square();
}

int main() {
  Random random;
  Matrix<double> a(160);
  Matrix<float> plate(160);
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < a.size(); ++j) plate(i, j) = a(i, j) = random.unit() / 80;
  Matrix<double> power = a;
  for (int round = 0; round < 40; ++round) power = power * a;
  report("powers", power(3, 4) * 1e9);
  report("heat", heat(plate) * 1e9);

  double total = 0;
  for (int round = 0; round < 700; ++round) {
    std::vector<Complex> data(4096);
    for (auto &sample : data) sample = {random.unit(), 0};
    transform(data);
    total += std::norm(data[7]);
  }
  report("spectrum", total);

  std::valarray<double> x(1., 2000), y(2., 2000);
  for (int round = 0; round < 30000; ++round) x = x * .5 + y * (x - 1.) * .125 + 1., y[round % 2000] = x[5] / 2;
  report("arrays", x.sum());
  report("orbits", orbits(random) * 1e6);
}
