#include "frontends/opencl/host/sources.h"

#include <string.h>

Sources sources_of(const char *path) {
    return (Sources){
        .path = path,
        .macros = g_ptr_array_new_with_free_func(g_free),
        .language = g_ptr_array_new_with_free_func(g_free),
        .c_options = g_ptr_array_new_with_free_func(g_free),
        .relaxed = "nothing",
        .relaxed_in_c = "nothing",
        .natives = g_ptr_array_new_null_terminated(0, g_free, true),
    };
}

void sources_clear(Sources *sources) {
    g_ptr_array_unref(sources->macros);
    g_ptr_array_unref(sources->language);
    g_ptr_array_unref(sources->c_options);
    g_ptr_array_unref(sources->natives);
}

bool option_matches(const char *option, const char *pattern) {
    g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);
    return g_regex_match_simple(whole, option, G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

static bool refuse_option(const char *option, GError **error) {
    return error_set(error, STATUS_BAD_INPUT, "'%s' is not a build option of OpenCL 1.2", option);
}

bool sources_read_build_option(Sources *sources, const char *option, GError **error) {
    if (option_matches(option, "-[DUI].+"))
        g_ptr_array_add(sources->macros, g_strdup(option));
    else if (option_matches(option, "-w|-Werror|-cl-single-precision-constant|-cl-std=CL1\\.[012]"))
        g_ptr_array_add(sources->language, g_strdup(option));
    else if (!option_matches(option, "-cl-(?!std)[a-z0-9-]+|-O[0-3]|-g"))
        return refuse_option(option, error);
    if (g_str_equal(option, "-cl-fast-relaxed-math"))
        g_ptr_array_add(sources->language, g_strdup("-D__FAST_RELAXED_MATH__"));
    if (option_matches(option, "-cl-fast-relaxed-math|-cl-unsafe-math-optimizations"))
        sources->relaxed = "all";
    return true;
}

bool sources_read_standard_option(Sources *sources, const char *option, GError **error) {
    static const char standard[] =
        "-cl-(std=.*|single-precision-constant|denorms-are-zero|fp32-correctly-rounded-divide-sqrt|"
        "opt-disable|strict-aliasing|mad-enable|no-signed-zeros|unsafe-math-optimizations|"
        "finite-math-only|fast-relaxed-math|kernel-arg-info|uniform-work-group-size)";
    if (g_str_has_prefix(option, "-cl-") && !option_matches(option, standard))
        return refuse_option(option, error);
    return sources_read_build_option(sources, option, error);
}

void option_append(GString *options, const char *option) {
    g_autofree char *word =
        strpbrk(option, " \t\n'\"\\#") ? g_shell_quote(option) : g_strdup(option);
    g_string_append_printf(options, "%s%s", options->len ? " " : "", word);
}

bool sources_read_options(Sources *sources, const char *text, const char *directory,
                          OptionReader *read_option, GString *shown, GError **error) {
    g_auto(GStrv) words = NULL;
    if (!text || !text[strspn(text, " \t\r\n")])
        return true;
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        return error_set(error, STATUS_BAD_INPUT, "the options have a quote that is not closed");
    for (char **word = words; *word; word++) {
        bool is_split = option_matches(*word, "-[DUI]") && word[1];
        g_autofree char *option = g_strconcat(*word, is_split ? word[1] : "", NULL);
        word += is_split;
        if (g_str_has_prefix(option, "-I")) {
            g_autofree char *folder = g_canonicalize_filename(option + 2, directory);
            g_free(option);
            option = g_strconcat("-I", folder, NULL);
        }
        if (!read_option(sources, option, error))
            return false;
        if (shown)
            option_append(shown, option);
    }
    return true;
}
