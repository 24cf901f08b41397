#include "shapes.h"
#include <math.h>
double diagonal(double side) { return hypot(side, side); }
