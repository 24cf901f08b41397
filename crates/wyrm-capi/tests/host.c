/* Uses all of wyrm.h. It is also valid C++. */
#include <stdio.h>
#include <string.h>
#include <wyrm.h>

#define CHECK(condition) \
    if (!(condition)) return fprintf(stderr, "line %d: %s\n", __LINE__, #condition), 1

static int twice(int n) { return 2 * n; }

static int compiles(void) {
    const char *source = "int f(void) { return N * 7; }\nint g(void) {}";
    wyrm_error *error = NULL;
    wyrm_options *options = wyrm_options_new();
    CHECK(wyrm_options_set(options, "emit", "ir", NULL));
    CHECK(wyrm_options_set(options, "define", "N=6", NULL));
    CHECK(!wyrm_options_set(options, "level", "9", &error));
    CHECK(strstr(wyrm_error_message(error), "'level'"));
    wyrm_error_free(error);

    wyrm_output *output = wyrm_compile(options, "f.c", source, strlen(source), &error);
    const char *text = (const char *)wyrm_output_data(output);
    CHECK(strstr(text, "ret i32 42") && strlen(text) == wyrm_output_size(output));
    CHECK(strstr(wyrm_output_warnings(output), "f.c:2:"));
    wyrm_output_free(output);

    CHECK(!wyrm_compile(NULL, "f.c", source, strlen(source), &error));
    CHECK(wyrm_error_get_kind(error) == WYRM_INVALID);
    CHECK(wyrm_error_line(error) == 1 && wyrm_error_column(error) == 22);
    wyrm_error_free(error);

    CHECK(wyrm_options_set(options, "target", "sparc-sun-solaris", NULL));
    CHECK(!wyrm_compile(options, "empty.ll", NULL, 0, &error));
    CHECK(wyrm_error_get_kind(error) == WYRM_UNSUPPORTED);
    wyrm_error_free(error);
    wyrm_options_free(options);
    wyrm_options_free(NULL);
    return 0;
}

static int runs(void) {
    const char *source = "int twice(int); int f(int n) { return twice(n) + 1; }";
    wyrm_error *error = NULL;
    wyrm_jit *jit = wyrm_jit_new(NULL);
    CHECK(!wyrm_jit_compile(jit, "f.c", source, strlen(source), &error));
    CHECK(wyrm_error_get_kind(error) == WYRM_SYMBOL);
    wyrm_error_free(error);
    CHECK(!wyrm_jit_add_library(jit, "no-such-library.so", &error));
    CHECK(wyrm_error_get_kind(error) == WYRM_SYSTEM);
    wyrm_error_free(error);

    wyrm_jit_define(jit, "twice", (const void *)twice);
    wyrm_code *code = wyrm_jit_compile(jit, "f.c", source, strlen(source), NULL);
    wyrm_jit_free(jit);
    CHECK(((int (*)(int))wyrm_code_symbol(code, "f"))(20) == 41);
    CHECK(!wyrm_code_symbol(code, "g"));
    wyrm_code_free(code);
    return 0;
}

int main(void) { return compiles() || runs(); }
