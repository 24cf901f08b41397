/* The macros that all 64-bit RISC-V processors have. */

#define __GCC_DESTRUCTIVE_SIZE 64
#define __WCHAR_MAX__ 2147483647
#define __WCHAR_TYPE__ int
#define __riscv 1
#define __riscv_arch_test 1
#define __riscv_cmodel_medany 1
#define __riscv_xlen 64
