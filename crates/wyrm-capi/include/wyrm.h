/* libwyrm: compiles C, OpenCL C and LLVM IR from memory, to bytes or into this process.
 *
 * Each object comes from one function and goes to its `_free`, which also takes NULL. A function
 * that can fail returns NULL or false, and if `error` is not NULL, stores a new wyrm_error there.
 * Strings end with a NUL, and no pointer may be NULL unless that is said. Any number of threads may
 * use an object at once through `const` pointers. Nothing is printed.
 */
#ifndef WYRM_H
#define WYRM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wyrm_error wyrm_error;
typedef struct wyrm_options wyrm_options;
typedef struct wyrm_output wyrm_output;
typedef struct wyrm_jit wyrm_jit;
typedef struct wyrm_code wyrm_code;

/* Errors */

typedef enum wyrm_error_kind {
    WYRM_INVALID = 1,     /* The input or an option breaks a rule. */
    WYRM_UNSUPPORTED = 2, /* wyrm cannot do what was asked. */
    WYRM_SYMBOL = 3,      /* A symbol is missing, or defined twice. */
    WYRM_SYSTEM = 4,      /* The operating system refused memory or a file. */
    WYRM_INTERNAL = 5     /* A fault in wyrm, of which standard error may be told more. */
} wyrm_error_kind;

wyrm_error_kind wyrm_error_get_kind(const wyrm_error *error);
/* All diagnostics, ready to be printed. It lives as long as the error. */
const char *wyrm_error_message(const wyrm_error *error);
/* The place of the first fault, from 1, or 0 if it has none. */
size_t wyrm_error_line(const wyrm_error *error);
size_t wyrm_error_column(const wyrm_error *error);
void wyrm_error_free(wyrm_error *error);

/* Options */

/* The default is an object at level 2, for the input's target or else this machine's. */
wyrm_options *wyrm_options_new(void);
/* level     0, 1, 2, 3, s or z
 * emit      object, assembly, ir or bitcode
 * language  c, opencl, ir or assembly; by default the name's extension decides
 * target    a triple, such as aarch64-linux-gnu
 * cpu       a processor, such as native, x86-64-v3 or gfx1100
 * pic       0 or 1: whether the code suits a shared library
 * debug     none, lines or full
 * threads   a number; by default as many as the input can keep busy
 * These add one each time:
 * feature   a change such as +avx2
 * define    NAME or NAME=VALUE
 * include   a folder of headers
 */
bool wyrm_options_set(wyrm_options *options, const char *key, const char *value, wyrm_error **error);
void wyrm_options_free(wyrm_options *options);

/* Compiling */

/* Messages call the source `name`. `options` may be NULL for the default. */
wyrm_output *wyrm_compile(const wyrm_options *options, const char *name, const void *source,
                          size_t size, wyrm_error **error);
/* These live as long as the output. A NUL follows the data, and is not counted in the size. */
const void *wyrm_output_data(const wyrm_output *output);
size_t wyrm_output_size(const wyrm_output *output);
const char *wyrm_output_warnings(const wyrm_output *output);
void wyrm_output_free(wyrm_output *output);

/* The JIT */

/* It copies the options. With NULL it optimizes at level 2 for the processor that it runs on. */
wyrm_jit *wyrm_jit_new(const wyrm_options *options);
/* Lets later code use a function or variable of the host. */
void wyrm_jit_define(const wyrm_jit *jit, const char *name, const void *address);
/* Adds a shared library, an archive, or a linker script that lists some. */
bool wyrm_jit_add_library(const wyrm_jit *jit, const char *path, wyrm_error **error);
/* Compiles source into this process and runs its constructors. It may use what earlier code that
 * is still alive exports, what is defined or added above, and the symbols of the process. */
wyrm_code *wyrm_jit_compile(const wyrm_jit *jit, const char *name, const void *source, size_t size,
                            wyrm_error **error);
/* Code stays valid after its JIT is freed. */
void wyrm_jit_free(wyrm_jit *jit);

/* The address of an exported function or variable, or NULL. It is valid as long as the code. */
void *wyrm_code_symbol(const wyrm_code *code, const char *name);
/* Runs its destructors and frees its memory, as soon as no later code that uses it is left. */
void wyrm_code_free(wyrm_code *code);

#ifdef __cplusplus
}
#endif

#endif
