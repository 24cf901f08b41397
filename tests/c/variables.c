// Code that the optimizer changes a lot. The conformance checks step through it in a debugger, with
// and without optimization, and must find the same values. So every variable has an initializer.

#define APART __attribute__((noinline))

struct pair { int first; long second; };
struct triple { int a, b, c; };

volatile int sink, zero;
int table[40];

APART void use(int value) { sink = value; }
APART void change(int *value) { *value += 1; }
APART int total(const struct triple *t) { return t->a + t->b + t->c; }

static int clamp(int value, int low, int high) {
  int result = value;
  if (value < low)
    result = low;
  else if (value > high)
    result = high;
  return result;
}

APART int branches(int n) {
  int unused = 1;
  int chosen = 2;
  if (n & 1)
    unused = 7;
  use(n);
  if (n > 2)
    chosen = n * 3;
  else
    chosen = 4;
  use(chosen);
  int bounded = clamp(chosen, 5, 10);
  use(bounded);
  return bounded + 1;
}

APART int loops(int n) {
  int sum = 0;
  int previous = -1;
  for (int i = 0; i < n; i++) {
    int square = i * i;
    use(square);
    sum += square;
    previous = i;
  }
  use(sum);
  int filled = 0;
  for (int j = 0; j < 20 + n; j++) {
    table[j] = j + n;
    filled = j;
  }
  use(n);
  int cleared = 0;
  while (cleared < n) {
    table[cleared] = 0;
    cleared++;
  }
  int after = cleared + filled;
  use(1);
  for (int k = 0; k < 3; k++)
    use(k + sum);
  return sum;
}

APART int stores(int n) {
  int escaped = 1;
  change(&escaped);
  escaped = 10;
  sink = n;
  escaped = 20;
  change(&escaped);
  struct triple t = {0, 0, 0};
  t.a = n;
  sink = n;
  t.b = 2;
  t.c = 3;
  use(total(&t));
  int private[3] = {1, 2, 3};
  use(private[n & 1]);
  private[0] = 9;
  use(0);
  return escaped;
}

APART int slots(int n) {
  int result = 0;
  {
    struct triple early = {n, 1, 2};
    result += total(&early);
  }
  {
    struct triple late = {7, n, 9};
    result += total(&late);
  }
  return result;
}

APART long pieces(struct pair p, char small, double real) {
  struct pair q = p;
  q.first += small;
  use(q.first);
  q.second = q.second * 2 + 1;
  use(0);
  long widened = small;
  unsigned char narrowed = p.second;
  _Bool is_odd = p.first & 1;
  double half = real / 2;
  use(small + p.first + p.second);
  return q.second + (long)half;
}

APART int pressure(int a, int b, int c, int d, int e, int f, int g, int h) {
  int s = a * b, t = c * d, u = e * f, v = g * h;
  use(s);
  int w = s + t + u + v;
  int x = a + b + w;
  use(t);
  int y = x + c + d;
  use(u + v);
  return a + b + c + d + e + f + g + h + s + t + u + v + w + x + y;
}

APART int exits(int n) {
  if (n == 0)
    return 5;
  int code = 0;
  switch (n) {
  case 1:
    code = 11;
    break;
  case 2:
    code = 22;
    break;
  case 3:
    code = 37;
    break;
  case 4:
    code = 41;
    break;
  }
  use(n);
  if (n & 1) {
    int odd = n + 100;
    sink = odd;
    use(3);
  } else {
    int even = n + 200;
    zero = even - even;
    use(3);
  }
  return code;
}

APART int recursive(int n, int product) {
  if (n <= 1)
    return product;
  use(n);
  return recursive(n - 1, product * n);
}

int main(void) {
  for (int round = zero; round < 5; round++) {
    struct pair p = {round, 300 + round};
    use(branches(round));
    use(loops(round));
    use(stores(round));
    use(slots(round));
    use(pieces(p, -round, round + 0.5));
    use(pressure(round, 2, 3, round + 4, 5, 6, round + 7, 8));
    use(exits(round));
    use(recursive(round, 1));
  }
  return 0;
}
