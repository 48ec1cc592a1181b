// The manual's commands run, and its links lead somewhere.
#include "tests/support/support.h"

#include <glob.h>

static glob_t pages;

// Those for `make` are what started us.
static void append_blocks(GString *script, const char *page, const char *fence) {
    for (const char *at = page; (at = strstr(at, fence));) {
        at += strlen(fence);
        if (!g_str_has_prefix(at, "make "))
            g_string_append_len(script, at, strstr(at, "```") - at);
    }
}

// A page's `sh` blocks run in turn, in a folder of their own, and then its `python` blocks.
START_TEST(its_commands_run) {
    g_autofree char *text = contents_of(pages.gl_pathv[_i]);
    g_autoptr(GString) script = g_string_new("set -e\nmkdir build\n"), python = g_string_new(NULL);
    append_blocks(script, text, "```sh\n");
    append_blocks(python, text, "```python\n");
    if (python->len)
        g_string_append_printf(script, PYTHON_WITH_MODULE " -W error::UserWarning %s\n",
                               scratch_file("page.py", python->str));
    g_autoptr(Outcome) outcome = shell("cp -R configs %s && cd %s && sh -x %s", scratch_path(""),
                                       scratch_path(""), scratch_file("page.sh", script->str));
    size_t length = strlen(outcome->err);
    ck_assert_msg(outcome->status == 0, "%s: exit %d: %s", pages.gl_pathv[_i], outcome->status,
                  outcome->err + length - MIN(length, 1000));
}
END_TEST

static void follow_links(const char *path, GHashTable *seen) {
    char *page = g_canonicalize_filename(path, NULL);
    if (!g_hash_table_add(seen, page) || !g_str_has_suffix(page, ".md"))
        return;
    g_autofree char *text = contents_of(page), *folder = g_path_get_dirname(page);
    for (const char *at = text; (at = strstr(at, "](")); at += 2) {
        g_autofree char *link = g_strndup(at + 2, strcspn(at + 2, "#)"));
        g_autofree char *target = g_build_filename(folder, link, NULL);
        if (!*link || strstr(link, "://"))
            continue;
        ck_assert_msg(g_file_test(target, G_FILE_TEST_EXISTS), "%s links to %s", path, link);
        follow_links(target, seen);
    }
}

START_TEST(every_page_can_be_reached) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    follow_links("README.md", seen);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        g_autofree char *page = g_canonicalize_filename(pages.gl_pathv[i], NULL);
        ck_assert_msg(g_hash_table_contains(seen, page), "nothing links to %s", page);
    }
}
END_TEST

Suite *test_suite(void) {
    glob("{README,docs/*,docs/*/*}.md", GLOB_BRACE, NULL, &pages);
    return suite_add_loop(SUITE("manual", every_page_can_be_reached), its_commands_run,
                          (int)pages.gl_pathc);
}
