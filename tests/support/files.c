#include "sim/data/tensor_file.h"
#include "tests/support/support.h"

#include <sys/wait.h>
#include <unistd.h>

const char *scratch_path(const char *name) {
    g_autofree char *folder = g_strdup_printf("%s/%d", g_getenv("TILESIM_TEST_SCRATCH"), getpid());
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    return g_intern_string(path);
}

const char *scratch_file(const char *name, const char *text) {
    ck_assert(file_write(scratch_path(name), text, strlen(text), NULL));
    return scratch_path(name);
}

const char *scratch_tensor(const char *name, Shape shape, const float *words) {
    g_autoptr(Output) output = tensor_file_write(
        scratch_path(name), &(Tensor){shape, NUMBER_FLOAT32, .words = (float *)words}, NULL);
    ck_assert(output && output_commit(output, NULL));
    return scratch_path(name);
}

Tensor *read_tensor(const char *path) {
    GError *error = NULL;
    Tensor *tensor = tensor_file_read(path, &error);
    ck_assert_msg(tensor != NULL, "%s", error->message);
    return tensor;
}

const char *reference_path(const char *name) {
    const char *folder = g_getenv("TILESIM_REFERENCE_DATA");
    ck_assert_msg(folder != NULL, "add a test that reads %s with suite_add_reference", name);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

void outcome_free(Outcome *outcome) {
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome);
}

Outcome *shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Outcome *outcome = g_new(Outcome, 1);
    int status = 0;
    ck_assert(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, NULL, G_SPAWN_DEFAULT,
                           NULL, NULL, &outcome->out, &outcome->err, &status, NULL));
    outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}
