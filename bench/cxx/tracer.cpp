// A path tracer: small value types with operators, virtual calls and std::optional.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "support.h"

struct Vector {
  double x = 0, y = 0, z = 0;
  Vector operator+(const Vector &v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vector operator-(const Vector &v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vector operator*(const Vector &v) const { return {x * v.x, y * v.y, z * v.z}; }
  Vector operator*(double k) const { return *this * Vector{k, k, k}; }
  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  double dot(const Vector &v) const { return x * v.x + y * v.y + z * v.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray {
  Vector origin, direction;
  Vector at(double t) const { return origin + direction * t; }
};

struct Box {
  Vector low, high;
  Box with(const Box &b) const {
    return {{std::min(low.x, b.low.x), std::min(low.y, b.low.y), std::min(low.z, b.low.z)},
            {std::max(high.x, b.high.x), std::max(high.y, b.high.y), std::max(high.z, b.high.z)}};
  }
  bool meets(const Ray &ray, double far) const {
    double near = 0;
    for (int axis = 0; axis < 3; ++axis) {
      double scale = 1 / ray.direction[axis];
      auto [from, to] = std::minmax({(low[axis] - ray.origin[axis]) * scale, (high[axis] - ray.origin[axis]) * scale});
      near = std::max(near, from), far = std::min(far, to);
    }
    return near <= far;
  }
};

struct Material;
struct Hit {
  double distance;
  Vector point, normal;
  const Material *material;
};

struct Material {
  Vector colour;
  virtual ~Material() = default;
  virtual Ray scatter(const Ray &, const Hit &, Random &) const = 0;
};

struct Matte : Material {
  Ray scatter(const Ray &, const Hit &hit, Random &random) const override {
    return {hit.point, (hit.normal + Vector{random.unit() - .5, random.unit() - .5, random.unit() - .5}.unit()).unit()};
  }
};

struct Mirror : Material {
  Ray scatter(const Ray &ray, const Hit &hit, Random &) const override {
    return {hit.point, ray.direction - hit.normal * (2 * ray.direction.dot(hit.normal))};
  }
};

struct Shape {
  Box bounds;
  virtual ~Shape() = default;
  virtual std::optional<Hit> hit(const Ray &, double far) const = 0;
};

struct Sphere : Shape {
  Vector centre;
  double radius;
  std::shared_ptr<Material> material;
  Sphere(Vector centre, double radius, std::shared_ptr<Material> material)
      : centre(centre), radius(radius), material(std::move(material)) {
    bounds = {centre - Vector{1, 1, 1} * radius, centre + Vector{1, 1, 1} * radius};
  }
  std::optional<Hit> hit(const Ray &ray, double far) const override {
    Vector offset = centre - ray.origin;
    double along = offset.dot(ray.direction), square = along * along - offset.dot(offset) + radius * radius;
    if (square < 0) return {};
    double distance = along - std::sqrt(square);
    if (distance < 1e-6 || distance > far) return {};
    return Hit{distance, ray.at(distance), (ray.at(distance) - centre) * (1 / radius), material.get()};
  }
};

struct Pair : Shape {
  std::unique_ptr<Shape> left, right;
  std::optional<Hit> hit(const Ray &ray, double far) const override {
    if (!bounds.meets(ray, far)) return {};
    auto first = left->hit(ray, far);
    auto second = right->hit(ray, first ? first->distance : far);
    return second ? second : first;
  }
};

static std::unique_ptr<Shape> tree(std::span<std::unique_ptr<Shape>> shapes, int axis) {
  if (shapes.size() == 1) return std::move(shapes[0]);
  std::ranges::sort(shapes, {}, [&](const auto &shape) { return shape->bounds.low[axis]; });
  auto pair = std::make_unique<Pair>();
  pair->left = tree(shapes.first(shapes.size() / 2), (axis + 1) % 3);
  pair->right = tree(shapes.subspan(shapes.size() / 2), (axis + 1) % 3);
  pair->bounds = pair->left->bounds.with(pair->right->bounds);
  return pair;
}

static Vector trace(const Shape &world, const Ray &ray, int depth, Random &random) {
  auto hit = world.hit(ray, 1e9);
  if (!hit) return Vector{.5, .7, 1} * (1 + ray.direction.y);
  if (depth == 0) return {};
  return hit->material->colour * trace(world, hit->material->scatter(ray, *hit, random), depth - 1, random);
}

int main() {
  Random random;
  std::vector<std::unique_ptr<Shape>> shapes;
  for (int i = 0; i < 300; ++i) {
    auto material = i % 3 ? std::shared_ptr<Material>(std::make_shared<Matte>()) : std::make_shared<Mirror>();
    material->colour = {random.unit(), random.unit(), random.unit()};
    Vector centre = Vector{random.unit() - .5, random.unit() - .5, random.unit() + .8} * 20;
    shapes.push_back(std::make_unique<Sphere>(centre, .3 + random.unit(), material));
  }
  auto world = tree(shapes, 0);
  Vector total;
  for (int row = 0; row < 500; ++row)
    for (int column = 0; column < 500; ++column)
      total = total + trace(*world, {{}, Vector{column / 500. - .5, row / 500. - .5, 1}.unit()}, 6, random);
  report("light", total.dot({1, 10, 100}));
}
