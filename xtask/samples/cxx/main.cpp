// Comdats, static constructors, thread-local objects, RTTI, exceptions and thunks, across two units.
#include <memory>
#include <thread>
#include <typeinfo>

#include "shapes.h"

#define CHECK(condition) (condition) ? void() : throw std::logic_error(#condition)

static Announced first __attribute__((init_priority(200)))("first");

int main() {
  std::unique_ptr<Named> shape(make_shape());
  Named &named = *shape;
  CHECK(next_number() == 1 && typeid(named) == typeid(Shape) && Registry<int>::entry.text == "entry");
  try {
    shape->name();
    return 1;
  } catch (const Refusal &refusal) {
    CHECK(std::string(refusal.what()) == "entry2");
  }
  auto &summing = dynamic_cast<Summing &>(*shape);
  CHECK(summing.sum(10, 1, 2., 2, 1., 3, 1., 4, 1., 5, 1., 6, 1., 7, 1., 8, 1., 9, 2., 10, .5) == 65);
  CHECK(summing.blend({{1, 2, 3, 4, 5, 6}}, 1, {{10, 20, 30, 40, 50, 60}}).parts[5] == 76);
  CHECK(swaps(5, {{1, 0, 0, 0, 0, 2}}, {{3, 0, 0, 0, 0, 4}}) == 311);
  per_thread.text = "the main thread's";
  std::thread([] { CHECK(per_thread.text == "per thread"); }).join();
}
