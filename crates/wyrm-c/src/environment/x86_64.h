/* The macros of x86-64. */

#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __k8__ 1
#define __k8 1
#define __code_model_small__ 1
#define __FXSR__ 1
#define __NO_MATH_INLINES 1
#define __GCC_ASM_FLAG_OUTPUTS__ 1
#define __GCC_DESTRUCTIVE_SIZE 64
#define __FLOAT128__ 1
#define __SIZEOF_FLOAT128__ 16
#define __WCHAR_MAX__ 2147483647
#define __WCHAR_TYPE__ int
#define __LDBL_MANT_DIG__ 64
#define __LDBL_DIG__ 18
#define __LDBL_DECIMAL_DIG__ 21
#define __LDBL_MAX__ 1.18973149535723176502e+4932L
#define __LDBL_MIN__ 3.36210314311209350626e-4932L
#define __LDBL_EPSILON__ 1.08420217248550443401e-19L
#define __LDBL_DENORM_MIN__ 3.64519953188247460253e-4951L
#define __LDBL_NORM_MAX__ 1.18973149535723176502e+4932L
