#include "study/sweep/points.h"
#include "tests/support/support.h"

// The header and the points, as "a,b | 1,2 | ...", or the error.
static char *expand(const char *sweep, const char *table) {
    const char *path = table ? scratch_file("points.csv", table) : "";
    g_autoptr(Node) experiment =
        experiment_of("{problem: {m: 6}, sweep: {%s%s%s%s}}", table ? "points: " : "", path,
                      table ? "," : "", sweep);
    g_autoptr(GError) error = NULL;
    g_autoptr(Points) points = points_new(experiment, &error);
    if (!points) {
        ck_assert_int_eq(error->code, STATUS_BAD_INPUT);
        return g_strdup(error->message);
    }
    GString *text = g_string_new(NULL);
    for (int64_t point = -1; point < points->count; point++) {
        for (guint i = 0; i < points->columns->len; i++) {
            g_autofree char *value = point < 0 ? g_strdup(points_column(points, i)->name)
                                               : points_text(points, point, i);
            g_string_append_printf(text, "%s%s", i ? "," : point < 0 ? "" : " | ", value);
        }
    }
    return g_string_free(text, false);
}

static const struct {
    const char *sweep, *table, *expected;
} good[] =
    {
        {"a: [1, 2], b: [x, y]", NULL, "a,b | 1,x | 1,y | 2,x | 2,y"},
        {"Mapping: {R: 4, style: [a, b]}", NULL, "mapping.r,mapping.style | 4,a | 4,b"},
        {"a: {from: 1, to: 3}", NULL, "a | 1 | 2 | 3"},
        {"a: {from: 0.1, to: 0.3, step: 0.1}", NULL, "a | 0.1 | 0.2 | 0.3"},
        {"a: {from: 9, to: 2, step: -3}", NULL, "a | 9 | 6 | 3"},
        {"a: {from: 1, to: 1000, times: 10}", NULL, "a | 1 | 10 | 100 | 1000"},
        {"a: {from: 2, to: 5, times: 1.5, round: yes}", NULL, "a | 2 | 3 | 5"},
        {"a: {from: 1 KiB, to: 2KiB, times: 2}", NULL, "a | 1024 | 2048"},
        {"a: {from: 1 ms, to: 2 ms, step: 1 ms}", NULL, "a | 0.001 s | 0.002 s"},
        {"a: {from: 500 MHz, to: 1 GHz, step: 0.25 GHz}", NULL, "a | 500 MHz | 750 MHz | 1000 MHz"},
        {"a: {from: 2 GB/s, to: 32 Gb/s}", NULL, "a | 2 GB/s | 3 GB/s | 4 GB/s"},
        {"a: {from: 50 ns, to: 120 ns, times: 1.5, round: yes}", NULL,
         "a | 5e-08 s | 7.5e-08 s | 1.13e-07 s"},
        {"a: {from: 128 bit, to: 32, times: 2}", NULL, "a | 16 | 32"},
        {"a: {from: 512 KB, to: 1 MB, times: 2}", NULL, "a | 512 KB | 1024 KB"},
        {"a: [2], b: {follow: a, times: 12.8 GB/s}", NULL, "a,b | 2,25.6 GB/s"},
        {"c: {follow: b, plus: 1}, b: {follow: a, times: 0.25}, a: [8, 16]", NULL,
         "c,b,a | 3,2,8 | 5,4,16"},
        {"a: {follow: problem.m, times: 2}, b: [[1, 2]]", NULL, "a,b | 12,[1, 2]"},
        {"a: [auto], b: {follow: a}, c: {follow: a, times: 2}", NULL, "a,b,c | auto,auto,"},
        {"", "Layer,M,N,\nup,1,2,\n", "Layer,problem.m,problem.n | up,1,2"},
        {"", "vit_s.csv\n\n;Machine.Clock MHz\nx;1,50\n", "column_1,machine.clock_mhz | x,1.5"},
        {"a: [1, 2]", "seed,problem.global\n3,[4]\n", "seed,problem.global,a | 3,[4],1 | 3,[4],2"},
},
  bad[] = {
      {"", NULL, "the sweep is empty"},
      {"a: []", NULL, "the sweep of a is empty"},
      {"a: {from: 1}", NULL, "takes `from`, `to`"},
      {"a: {from: 1, to: 2, setp: 1}", NULL, "did you mean 'step'"},
      {"a: {from: 1, to: x}", NULL, "to must be a number"},
      {"a: {from: 10 GB/s, to: 40 GB/s, step: 10}", NULL, "must each have a unit"},
      {"a: {from: 50 ns, to: 90 ns, step: 10}", NULL, "must each have a unit"},
      {"a: {from: 1 GHz, to: 2 ms}", NULL, "of the same kind"},
      {"a: {from: 4, to: 2}", NULL, "never gets from 4 to 2"},
      {"a: {from: 1, to: 2, step: 0}", NULL, "never gets"},
      {"a: {from: 0, to: 8, times: 2}", NULL, "never gets"},
      {"a: {from: 1, to: 8, times: 1}", NULL, "never gets"},
      {"a: {from: 1, to: 1e300}", NULL, "the limit is a million"},
      {"a: {from: 1, to: 1000}, b: {from: 0, to: 1000}", NULL, "1001000 points"},
      {"a: {follow: b}", NULL, "neither swept nor set"},
      {"a: {follow: b}, b: {follow: a}", NULL, "follows itself"},
      {"a.b: [1], a: {B: [2]}", NULL, "'a.b' is in the sweep twice"},
      {"points: none.csv", NULL, "cannot read"},
      {"", "", "the table is empty"},
      {"", "Layer,Size\na,1\n", "points.csv:1:1: no column is a key"},
      {"", "N\n", "no rows"},
      {"", "N,problem.n\n1,2\n", "twice"},
      {"", "M,N\n1,2\n3\n", "points.csv:3:2: this row has no value for problem.N"},
      {"", "M\n1,2\n", "points.csv:2:2: this cell has no heading"},
};

START_TEST(a_sweep_expands_in_order) {
    g_autofree char *text = expand(good[_i].sweep, good[_i].table);
    ck_assert_str_eq(text, good[_i].expected);
}

START_TEST(a_bad_sweep_is_refused) {
    g_autofree char *text = expand(bad[_i].sweep, bad[_i].table);
    assert_contains(text, bad[_i].expected);
}

START_TEST(an_outer_key_does_not_undo_an_inner_one) {
    g_autoptr(Node) experiment =
        experiment_of("sweep: {machine.clusters: [2, 3], machine: [coolidge]}");
    g_autoptr(Points) points = points_new(experiment, NULL);
    g_autoptr(Node) point = points_experiment(points, 1, NULL);
    g_autoptr(json_t) json = node_to_json(point);
    g_autofree char *text = json_dumps(json, 0);
    ck_assert_str_eq(text, "{\"machine\": {\"base\": \"coolidge\", \"clusters\": 3}}");
}

Suite *test_suite(void) {
    Suite *suite = SUITE("points", an_outer_key_does_not_undo_an_inner_one);
    suite_add_loop(suite, a_sweep_expands_in_order, G_N_ELEMENTS(good));
    return suite_add_loop(suite, a_bad_sweep_is_refused, G_N_ELEMENTS(bad));
}
