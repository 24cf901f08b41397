/* Functions that do not return. */

#ifndef __WYRM_STDNORETURN_H
#define __WYRM_STDNORETURN_H

#define noreturn _Noreturn
#define __noreturn_is_defined 1

#endif
