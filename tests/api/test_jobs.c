// The jobs of libtilesim.
#include "api/include/libtilesim.h"
#include "tests/support/support.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tilesim_job, tilesim_job_free)

#define MATMUL "{machine: coolidge, kernel: matmul}"
#define WAYWARD "{machine: coolidge, kernel: tests/api/wayward.c}"
#define SETS(...) ((const char *[]){__VA_ARGS__, NULL})
#define ARRAYS(...) ((const tilesim_array[]){__VA_ARGS__, {0}})

static const int16_t a[] = {1, 2, 3, 4};
static const double b[] = {5, 6, 7, 8};
static const tilesim_array factors[] = {
    {"a", "int16", 2, {2, 2}, a}, {"b", "float64", 2, {2, 2}, b}, {0}};

static tilesim_job *start_wayward(const char *act) {
    g_autofree char *set = g_strconcat("problem.act=", act, NULL);
    return tilesim_start(&(tilesim_request){.text = WAYWARD, .set = SETS(set)});
}

static void assert_done(tilesim_job *job) {
    tilesim_status status = tilesim_job_status(job);
    ck_assert_msg(!status.message, "%s", status.message);
    ck_assert_int_eq(status.exit_code, 0);
}

START_TEST(multiplies_arrays_in_memory) {
    g_autoptr(tilesim_job) job = tilesim_run(&(tilesim_request){.text = MATMUL, .inputs = factors});
    assert_done(job);
    const tilesim_array *c = tilesim_job_output(job, "c");
    ck_assert_str_eq(c->type, "float32");
    ck_assert(c->rank == 2 && c->shape[0] == 2 && c->shape[1] == 2);
    const float *product = c->data;
    ck_assert(product[0] == 19 && product[1] == 22 && product[2] == 43 && product[3] == 50);
    ck_assert_ptr_null(tilesim_job_outputs(job)[1].name);
    ck_assert_ptr_null(tilesim_job_output(job, "a"));
    ck_assert_double_eq(tilesim_job_number(job, "stages.0.ops.useful"), 16);
    ck_assert_double_eq(tilesim_job_number(job, "verified"), 1);
    ck_assert_double_nan(tilesim_job_number(job, "stages.1.cycles"));
    assert_contains(tilesim_job_html(job), "matmul");
}
END_TEST

START_TEST(gives_the_report_of_the_command) {
    g_autoptr(tilesim_job) job = tilesim_run(&(tilesim_request){
        .path = "configs/dot.yaml", .set = SETS("problem.batch=8"), .options = "timing_only: yes"});
    g_autoptr(Outcome) outcome =
        shell("tilesim run configs/dot.yaml --set problem.batch=8 --timing-only --json");
    ck_assert_str_eq(tilesim_job_json(job), g_strchomp(outcome->out));
    ck_assert_ptr_null(tilesim_job_outputs(job)->name);
}
END_TEST

START_TEST(a_wrong_result_has_a_report) {
    const float wrong[] = {19, 22, 43, 51};
    g_autoptr(tilesim_job) job = tilesim_run(&(tilesim_request){
        .text = MATMUL, .inputs = factors, .expected = ARRAYS({"c", "float32", 2, {2, 2}, wrong})});
    ck_assert_int_eq(tilesim_job_status(job).exit_code, STATUS_CHECK_FAILED);
    ck_assert_ptr_null(tilesim_job_status(job).message);
    ck_assert_double_eq(tilesim_job_number(job, "mismatch.got"), 50);
}
END_TEST

// The file's format and shape go with the file, but the sensor's rate stays.
START_TEST(an_array_replaces_a_file) {
    const int16_t pairs[] = {1, 2, 3, 4, 5, 6, 7, 8};
    g_autoptr(tilesim_job) job = tilesim_run(&(tilesim_request){
        .text = "{machine: coolidge, stages: [{name: first, kernel: fft, inputs: {x: {file: no.bin,"
                " format: cs16, shape: [3, 3], rate: 1e9}}}, {kernel: magnitude, inputs: {x: "
                "{from: first}}}]}",
        .inputs = ARRAYS({"x", "cint16", 1, {4}, pairs})});
    assert_done(job);
    const float *y = tilesim_job_output(job, "first.y")->data;
    ck_assert(y[0] == 16 && y[1] == 20);
    const float *magnitudes = tilesim_job_output(job, "magnitude.y")->data;
    ck_assert_float_eq_tol(magnitudes[0], hypotf(16, 20), 1e-4F);
    ck_assert_double_eq(tilesim_job_number(job, "experiment.stages.0.inputs.x.rate"), 1e9);
}
END_TEST

static const struct {
    tilesim_request request;
    const char *message;
} refusals[] = {
    {{0}, "either a text or a path"},
    {{"explane", .text = MATMUL}, "did you mean 'explain'"},
    {{.text = "machine: coolidge\nkernel: matmul\nproblem: {n: 0}"},
     "<experiment>:3:14: problem.n must be from 1"},
    {{.text = MATMUL, .options = "budget: 4"}, "unknown key 'budget'"},
    {{"tune", .text = MATMUL, .options = "budget: 1"}, "budget must be from 2"},
    {{.text = MATMUL, .set = SETS("inputs.a.array=q")}, "no array named 'q' was given"},
    {{.text = MATMUL, .inputs = ARRAYS({"z", "int16", 1, {4}, a})}, "array 'z': unknown key 'z'"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "short", 1, {4}, a})}, "array 'a': its type must"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "int16", 9, {4}, a})}, "from 1 to 8 axes, not 9"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "int16", 1, {-4}, a})}, "its axis 0 is -4"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "int16", 2, {1L << 40, 1L << 40}, a})}, "the limit"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "int16", 1, {4}, NULL})}, "its data is NULL"},
    {{.text = MATMUL, .inputs = ARRAYS({"a", "int16", 1, {4}, a}, {"a", "int16", 1, {4}, a})},
     "two arrays are named 'a'"},
    {{.text = MATMUL, .set = SETS("inputs.a.file=a.npy"), .inputs = factors},
     "both a file and an array"},
};

START_TEST(refuses_bad_input) {
    g_autoptr(tilesim_job) job = tilesim_run(&refusals[_i].request);
    ck_assert_int_eq(tilesim_job_status(job).exit_code, STATUS_BAD_INPUT);
    assert_contains(tilesim_job_status(job).message, refusals[_i].message);
    ck_assert_ptr_null(tilesim_job_json(job));
    ck_assert_ptr_null(tilesim_job_outputs(job)->name);
    ck_assert_ptr_null(*tilesim_job_notes(job));
}
END_TEST

static const char *const faults[][3] = {
    {"deadlock", "deadlock at cycle", "\"waits_for\": \"right\""},
    {"crash", "crashed (a bad pointer", "\"exit_code\": 3"},
    {"exit", "exit", "\"waiters\": []"},
    {"errx", "tried to end the program", "\"exit_code\": 3"},
};

START_TEST(a_fault_leaves_the_caller_alive) {
    g_autoptr(tilesim_job) job = start_wayward(faults[_i][0]);
    ck_assert_int_eq(tilesim_job_status(job).exit_code, STATUS_PROGRAM_FAULT);
    assert_contains(tilesim_job_status(job).message, faults[_i][1]);
    assert_contains(tilesim_job_json(job), faults[_i][2]);
}
END_TEST

static int open_descriptors(void) {
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

START_TEST(leaves_the_process_as_it_was) {
    const char *heard = scratch_file("heard", "");
    ck_assert(freopen(heard, "a", stdout) && freopen(heard, "a", stderr));
    signal(SIGCHLD, SIG_IGN);
    fesetround(FE_UPWARD);
    struct sigaction before[NSIG] = {0}, after[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    int descriptors = open_descriptors();

    tilesim_job *job = start_wayward("print");
    assert_done(job);
    ck_assert_str_eq(tilesim_job_printed(job), "hello from a task\nhello from a task\n");
    tilesim_job_free(job);

    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &after[number]);
        ck_assert(after[number].sa_handler == before[number].sa_handler);
    }
    struct stat status;
    ck_assert(fflush(NULL) == 0 && stat(heard, &status) == 0 && status.st_size == 0);
    ck_assert_int_eq(open_descriptors(), descriptors);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
}
END_TEST

START_TEST(a_limit_on_files_is_no_signal) {
    static const float zeros[1 << 18];
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof zeros, sizeof zeros});
    g_autoptr(tilesim_job) small =
        tilesim_run(&(tilesim_request){.text = MATMUL, .inputs = factors});
    assert_done(small);
    g_autoptr(tilesim_job) large = tilesim_run(&(tilesim_request){
        .text = MATMUL, .inputs = ARRAYS({"a", "float32", 2, {512, 512}, zeros})});
    ck_assert_int_eq(tilesim_job_status(large).exit_code, STATUS_HOST_FAULT);
    assert_contains(tilesim_job_status(large).message, "File too large");
}
END_TEST

START_TEST(freeing_a_job_stops_it) {
    tilesim_job *job = start_wayward("hang");
    ck_assert(!tilesim_wait(job, 0.05));
    tilesim_job_free(job);
    ck_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}
END_TEST

// The orphan comes to this process, which can then see how it ended.
START_TEST(a_job_ends_with_its_caller) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    g_autoptr(tilesim_job) compiling = start_wayward("print");
    assert_done(compiling);
    pid_t caller = fork();
    if (caller == 0) {
        tilesim_wait(start_wayward("hang"), 0.3);
        _exit(0);
    }
    int ending;
    ck_assert_int_eq(waitpid(caller, NULL, 0), caller);
    ck_assert_int_gt(wait(&ending), 0);
    bool saw_it_gone_at_start = WIFEXITED(ending) && WEXITSTATUS(ending) == STATUS_HOST_FAULT;
    ck_assert(saw_it_gone_at_start || (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGIO));
}
END_TEST

START_TEST(a_sweep_gives_typed_rows) {
    g_autoptr(tilesim_job) job = tilesim_run(&(tilesim_request){
        "sweep",
        .text =
            "{machine: coolidge, kernel: dot, problem: {batch: 1}, sweep: {problem.n: [8, 0]}}"});
    ck_assert_int_eq(tilesim_job_status(job).exit_code, STATUS_CHECK_FAILED);
    ck_assert_double_eq(tilesim_job_number(job, "0.problem.n"), 8);
    ck_assert_double_eq(tilesim_job_number(job, "0.ops.useful"), 16);
    ck_assert_double_nan(tilesim_job_number(job, "1.cycles"));
    assert_contains(tilesim_job_json(job), "\"status\": \"problem.n must be");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("jobs", multiplies_arrays_in_memory, gives_the_report_of_the_command,
              a_wrong_result_has_a_report, an_array_replaces_a_file, leaves_the_process_as_it_was,
              freeing_a_job_stops_it, a_job_ends_with_its_caller, a_limit_on_files_is_no_signal,
              a_sweep_gives_typed_rows);
    suite_add_loop(suite, refuses_bad_input, G_N_ELEMENTS(refusals));
    return suite_add_loop(suite, a_fault_leaves_the_caller_alive, G_N_ELEMENTS(faults));
}
