#include "frontends/opencl/host/natives.h"

#include "frontends/toolchain/source.h"

#include <string.h>

#define STANDARDS_OF_C "-std=(c|gnu)(89|90|99|11|17|18|2x)"
#define STANDARDS_OF_CPLUSPLUS "-std=(c|gnu)\\+\\+(98|03|11|14|17|20|2a|2b)"

// As in a C compiler, a later option overrides an earlier one.
bool natives_read_option(Sources *sources, const char *option, GError **error) {
    if (option_matches(option, "-[DUI].+|-w|" STANDARDS_OF_C "|" STANDARDS_OF_CPLUSPLUS
                               "|-f(no-)?(openmp|openmp-simd|rtti)|-fno-strict-aliasing|-pthread"))
        g_ptr_array_add(sources->c_options, g_strdup(option));
    else if (option_matches(option, "-fopenmp=lib(g|i)?omp5?"))
        g_ptr_array_add(sources->c_options, g_strdup("-fopenmp"));
    else if (option_matches(option, "-ffast-math|-Ofast|-funsafe-math-optimizations"))
        sources->relaxed_in_c = "all";
    else if (option_matches(option, "-fno-(fast-math|unsafe-math-optimizations|reciprocal-math)"))
        sources->relaxed_in_c = "nothing";
    else if (g_str_equal(option, "-freciprocal-math"))
        sources->relaxed_in_c = g_str_equal(sources->relaxed_in_c, "all") ? "all" : "divides";
    else if (!option_matches(option,
                             "-O[0-3sgz]?|-g[0-3]?|-W[a-z0-9=+-]+|-l(m|pthread|g?omp|stdc\\+\\+)|"
                             "-fPIC|-fpic|"
                             "-f(no-)?(math-errno|finite-math-only|signed-zeros|trapping-math|"
                             "associative-math|strict-aliasing|unroll-loops|exceptions)"))
        return error_set(error, STATUS_BAD_INPUT,
                         "'%s' is not an option for linked files, which take -fopenmp, -pthread, "
                         "-std=, -ffast-math, -O, -D, -U and -I",
                         option);
    if (option_matches(option, "-ffast-math|-Ofast"))
        g_ptr_array_add(sources->c_options, g_strdup("-D__FAST_MATH__"));
    else if (g_str_equal(option, "-fno-fast-math"))
        g_ptr_array_add(sources->c_options, g_strdup("-U__FAST_MATH__"));
    return true;
}

bool natives_add(Sources *sources, const char *path, GError **error) {
    g_ptr_array_add(sources->natives, g_strdup(path));
    return source_expect_readable(path, error);
}

static bool has_option(const Sources *sources, const char *option) {
    return g_ptr_array_find_with_equal_func(sources->c_options, option, g_str_equal, NULL);
}

GStrv natives_arguments(const Sources *sources, const char *path) {
    bool is_cplusplus = source_is_cplusplus(path);
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add_many(line, "-gline-tables-only", "-ffp-contract=on", "-fno-math-errno",
                            "-fno-stack-protector", "-fPIC", "-U_FORTIFY_SOURCE",
                            "-Werror=implicit-function-declaration", "-Werror=source-uses-openmp",
                            NULL);
    // A throw is a fault, so nothing is ever unwound.
    if (is_cplusplus)
        g_strv_builder_add_many(line, "-std=gnu++17", "-fignore-exceptions", NULL);
    // Containers and parallel regions keep their pointers in memory. Only types tell the compiler
    // that a loop's stores leave those alone.
    if (is_cplusplus || has_option(sources, "-fopenmp"))
        g_strv_builder_add(line, "-fstrict-aliasing");
    for (guint i = 0; i < sources->c_options->len; i++) {
        const char *option = sources->c_options->pdata[i];
        if (!option_matches(option, is_cplusplus ? STANDARDS_OF_C : STANDARDS_OF_CPLUSPLUS))
            g_strv_builder_add(line, g_str_equal(option, "-fopenmp") ? "-fopenmp=libomp" : option);
    }
    g_strv_builder_add_many(line, "-x", is_cplusplus ? "c++" : "c", path, NULL);
    return g_strv_builder_end(line);
}

bool natives_explain(GError **error) {
    if (strstr((*error)->message, "-Wsource-uses-openmp"))
        g_prefix_error(error, "a file with OpenMP needs -fopenmp among the link options:\n");
    return false;
}
