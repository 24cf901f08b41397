/* The Boolean type, whose names are keywords from C23 on. */

#ifndef __WYRM_STDBOOL_H
#define __WYRM_STDBOOL_H

#define __bool_true_false_are_defined 1
#if __STDC_VERSION__ < 202311L
#define bool _Bool
#define true 1
#define false 0
#endif

#endif
