#include "shapes.h"
#ifndef __wyrm__
#error another compiler was chosen
#endif
#ifndef PRECOMPILED
#include "prefix.h"
#endif
int main(void) { return (int)diagonal(SIDE) != 14; }
