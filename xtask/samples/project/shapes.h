#include <stddef.h>
__attribute__((visibility("default"))) double diagonal(double side);
