// Draws the Mandelbrot set. Try it with `wyrm run examples/mandelbrot.c`.

#include <stdio.h>

enum { WIDTH = 72, HEIGHT = 22, MAX_STEPS = 500 };

// How many steps of z = z * z + c stay within distance 2 of the origin.
static int steps_to_escape(double real, double imaginary) {
  double x = 0, y = 0;
  int steps = 0;
  while (steps < MAX_STEPS && x * x + y * y <= 4) {
    double next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
    steps++;
  }
  return steps;
}

int main(void) {
  static const char shades[] = "   ..::--==++**";
  for (int row = 0; row <= HEIGHT; row++) {
    for (int column = 0; column < WIDTH; column++) {
      int steps = steps_to_escape(-2.1 + 2.8 * column / WIDTH, -1.1 + 2.2 * row / HEIGHT);
      putchar(steps == MAX_STEPS ? '@' : steps < (int)sizeof shades - 1 ? shades[steps] : '#');
    }
    putchar('\n');
  }
}
