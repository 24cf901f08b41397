// One small language run two ways: by std::visit over a tree, and compiled to std::function.
#include <functional>
#include <memory>
#include <stdexcept>
#include <variant>
#include <vector>

#include "support.h"

using Value = std::variant<long, double, std::string>;
using Variables = std::vector<Value>;
struct Node;
using Tree = std::shared_ptr<const Node>;

struct Variable { std::size_t index; };
struct Binary { char op; Tree left, right; };
struct Choice { Tree condition, yes, no; };
struct Node { std::variant<Value, Variable, Binary, Choice> kind; };

template <class... Cases> struct Overloaded : Cases... { using Cases::operator()...; };
template <class... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

static long number(const Value &value) {
  return std::visit(Overloaded{[](const std::string &text) { return long(text.size()); },
                               [](auto n) { return long(n); }}, value);
}

static Value apply(char op, const Value &left, const Value &right) {
  auto arithmetic = [op](auto a, auto b) -> Value {
    if (op == '/' && b == 0) throw std::domain_error("division by zero");
    return op == '+' ? a + b : op == '-' ? a - b : op == '<' ? a < b : a / b;
  };
  return std::visit(Overloaded{[](const std::string &a, const std::string &b) -> Value { return (a + b).substr(1, 12); },
                               [&](const std::string &a, auto b) { return arithmetic(long(a.size()), b); },
                               [&](auto a, const std::string &b) { return arithmetic(a, long(b.size())); }, arithmetic},
                    left, right);
}

static Value evaluate(Tree tree, const Variables &variables) {
  return std::visit(
      Overloaded{[](const Value &value) { return value; }, [&](Variable v) { return variables.at(v.index); },
                 [&](const Binary &b) { return apply(b.op, evaluate(b.left, variables), evaluate(b.right, variables)); },
                 [&](const Choice &c) { return evaluate(number(evaluate(c.condition, variables)) & 1 ? c.yes : c.no, variables); }},
      tree->kind);
}

using Code = std::function<Value(const Variables &)>;

static Code compile(const Tree &tree) {
  if (auto *value = std::get_if<Value>(&tree->kind)) return [value = *value](auto &) { return value; };
  if (auto *v = std::get_if<Variable>(&tree->kind)) return [index = v->index](auto &all) { return all[index]; };
  if (auto *b = std::get_if<Binary>(&tree->kind))
    return [op = b->op, left = compile(b->left), right = compile(b->right)](auto &all) { return apply(op, left(all), right(all)); };
  auto &c = std::get<Choice>(tree->kind);
  return [condition = compile(c.condition), yes = compile(c.yes), no = compile(c.no)](auto &all) {
    return (number(condition(all)) & 1 ? yes : no)(all);
  };
}

static Tree grow(Random &random, int depth) {
  auto node = [](auto kind) { return std::make_shared<const Node>(Node{std::move(kind)}); };
  auto child = [&] { return grow(random, depth - 1); };
  switch (depth ? 4 + random.below(5) : random.below(4)) {
  case 0: return node(random.below(4) ? Value(long(1 + random.below(50))) : Value(random.word()));
  case 1: return node(Value(1 + random.unit() * 9));
  case 2: case 3: return node(Variable{random.below(3)});
  case 4: return node(Choice{child(), child(), child()});
  default: return node(Binary{"++--+-</"[random.below(depth == 1 ? 8 : 7)], child(), child()});
  }
}

int main() {
  Random random;
  std::uint64_t sums[2] = {};
  for (int program = 0; program < 500; ++program) {
    Tree tree = grow(random, 6);
    Code code = compile(tree);
    for (long input = 0; input < 200; ++input) {
      Variables variables{input, input * .25, program % 5 ? Value(input % 7 + 1) : Value("some text")};
      try {
        sums[0] += number(evaluate(tree, variables));
        sums[1] += number(code(variables));
      } catch (const std::exception &error) {
        sums[0] += *error.what();
      }
    }
  }
  report("visited", sums[0]);
  report("compiled", sums[1]);
}
