#include "../prefix.h"
