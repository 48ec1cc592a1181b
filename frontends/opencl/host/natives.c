#include "frontends/opencl/host/natives.h"

#include "frontends/toolchain/source.h"

// As in a C compiler, a later option overrides an earlier one.
bool natives_read_option(Sources *sources, const char *option, GError **error) {
    if (g_str_has_prefix(option, "-fopenmp"))
        return error_set(error, STATUS_BAD_INPUT,
                         "OpenMP is not supported ('%s'): use parallel_for", option);
    if (option_matches(option, "-[DUI].+|-w|-std=(c|gnu)(89|90|99|11|17|18|2x)"))
        g_ptr_array_add(sources->c_options, g_strdup(option));
    else if (option_matches(option, "-ffast-math|-Ofast|-funsafe-math-optimizations"))
        sources->relaxed_in_c = "all";
    else if (option_matches(option, "-fno-(fast-math|unsafe-math-optimizations|reciprocal-math)"))
        sources->relaxed_in_c = "nothing";
    else if (g_str_equal(option, "-freciprocal-math"))
        sources->relaxed_in_c = g_str_equal(sources->relaxed_in_c, "all") ? "all" : "divides";
    else if (!option_matches(option,
                             "-O[0-3sgz]?|-g[0-3]?|-W[a-z0-9=-]+|-lm|-fPIC|-fpic|"
                             "-f(no-)?(math-errno|finite-math-only|signed-zeros|trapping-math|"
                             "associative-math|strict-aliasing|unroll-loops|exceptions)"))
        return error_set(error, STATUS_BAD_INPUT,
                         "'%s' is not an option for linked files, which take -ffast-math, -O, -D, "
                         "-U and -I",
                         option);
    if (option_matches(option, "-ffast-math|-Ofast"))
        g_ptr_array_add(sources->c_options, g_strdup("-D__FAST_MATH__"));
    else if (g_str_equal(option, "-fno-fast-math"))
        g_ptr_array_add(sources->c_options, g_strdup("-U__FAST_MATH__"));
    return true;
}

bool natives_add(Sources *sources, const char *path, GError **error) {
    g_ptr_array_add(sources->natives, g_strdup(path));
    return source_expect_supported(path, error);
}

GStrv natives_arguments(const Sources *sources, const char *path) {
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add_many(
        line, "-gline-tables-only", "-ffp-contract=on", "-fno-math-errno", "-fno-stack-protector",
        "-fPIC", "-Werror=implicit-function-declaration", "-Werror=source-uses-openmp", NULL);
    for (guint i = 0; i < sources->c_options->len; i++)
        g_strv_builder_add(line, sources->c_options->pdata[i]);
    g_strv_builder_add_many(line, "-x", "c", path, NULL);
    return g_strv_builder_end(line);
}
