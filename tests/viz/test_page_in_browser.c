// Opens pages in headless Chromium, where measure_pages.html takes their measures.
#include "tests/viz/pages.h"

#include <unistd.h>

#define MARKUP "</svg><img src>&lt;"
#define TEN_LETTERS "WWWWWWWWWW"
#define LONG_NAME                                                                                  \
    TEN_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS TEN_LETTERS

static const char chain[] =
    "machine: {base: coolidge, name: '</title><i>chip'}\nframes: 3\nperiod: 9 us\ndeadline: 2 us\n"
    "stages:\n"
    "- {name: '" MARKUP
    "', kernel: multiply, problem: {n: 64, type: int16}, mapping: {clusters: 1}}\n"
    "- {name: " LONG_NAME ", kernel: fft, mapping: {clusters: 1}, inputs: {x: {from: '" MARKUP
    "'}}}\n";
static const char mesh[] = "machine: raw\nkernel: matmul\nproblem: {n: 8}\nmapping: {r: 4}\n";

static void write_page(const char *name, const char *experiment) {
    g_autoptr(Outcome) outcome =
        shell("tilesim report %s -o %s", scratch_file("e.yaml", experiment), scratch_path(name));
    ck_assert_msg(outcome->status <= STATUS_CHECK_FAILED, "%s", outcome->err);
}

static void write_notebook(void) {
    g_autofree char *cell = summary_of("%s", chain);
    g_autofree char *notebook = g_strconcat(
        "<!DOCTYPE html><meta charset='utf-8'><body style='color: #eee; background: #111'>"
        "<h1>A notebook</h1>",
        cell, NULL);
    scratch_file("notebook.html", notebook);
}

static json_t *measure_pages(void) {
    g_autoptr(Outcome) outcome = shell(
        "cp tests/viz/measure_pages.html %s && cd %s && HOME=$PWD chromium --headless "
        "--disable-gpu "
        "--disable-quic --no-first-run --disable-background-networking --disable-component-update "
        "--disable-sync --user-data-dir=profile --allow-file-access-from-files %s "
        "--dump-dom \"file://$PWD/measure_pages.html\"",
        scratch_path("."), scratch_path("."), geteuid() == 0 ? "--no-sandbox" : "");
    static const char lead[] = "id=\"results\">";
    const char *results = strstr(outcome->out, lead);
    json_t *measures =
        results ? json_loads(results + strlen(lead), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    ck_assert_msg(measures != NULL, "Chromium measured nothing: %.1000s", outcome->err);
    return measures;
}

static void assert_sound(const json_t *page) {
    ck_assert_int_eq(integer_at(page, "overflowing"), 0);
    ck_assert_int_eq(integer_at(page, "requests"), 0);
    g_autofree char *elements = json_dumps(json_object_get(page, "elements"), 0);
    assert_contains(elements, "\"rect\"");
    ck_assert_msg(!strstr(elements, "\"img\"") && !strstr(elements, "\"i\""), "%s", elements);
    ck_assert(!g_regex_match_simple("\\b-?(nan|inf)\\b", text_at(page, "text"), 0, 0));
}

static void assert_whole(const json_t *page) {
    assert_sound(page);
    ck_assert_str_eq(
        text_at(page, "sections"),
        "ts-stages ts-roofs ts-cycles ts-machine ts-remedies ts-assumed ts-experiment");
    assert_contains(text_at(page, "figures"),
                    "ts-roofline ts-causes ts-floorplan ts-resources ts-spans");
    ck_assert(json_is_false(json_object_get(page, "runs_scripts")));
}

START_TEST(pages_open_whole_and_names_stay_text) {
    write_page("chain.html", chain);
    write_page("mesh.html", mesh);
    write_notebook();
    g_autoptr(json_t) measures = measure_pages();
    assert_whole(json_object_get(measures, "mesh"));

    const json_t *page = json_object_get(measures, "chain");
    assert_whole(page);
    assert_contains(text_at(page, "figures"), "ts-timeline ts-frames");
    assert_contains(text_at(page, "text"), "1  " MARKUP);
    ck_assert_str_eq(text_at(page, "title"), "2 stages on </title><i>chip: tilesim report");

    // The notebook has no policy, so it also shows that a script would have run.
    const json_t *notebook = json_object_get(measures, "notebook");
    assert_sound(notebook);
    ck_assert(json_is_true(json_object_get(notebook, "runs_scripts")));
    ck_assert_str_eq(text_at(notebook, "figures"), "ts-timeline ts-frames ts-causes");
    ck_assert_str_eq(text_at(notebook, "fills"), "rgb(238, 238, 238)");
    ck_assert_str_eq(text_at(notebook, "outside"), "32px");
    ck_assert_int_eq(integer_at(notebook, "unscoped"), 0);
}

Suite *test_suite(void) {
    return SUITE("page in a browser", pages_open_whole_and_names_stay_text);
}
