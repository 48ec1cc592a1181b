#include "study/experiment/outputs.h"

#include "sim/data/tensor_file.h"

#include <string.h>

static GPtrArray *files_of(const Run *run) {
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < run->stages->len; i++)
        for (guint j = 0; j < run_stage_at(run, i)->files->len; j++)
            g_ptr_array_add(files, stage_file_at(run_stage_at(run, i), j));
    return files;
}

static bool is_written(const StageFile *file) {
    return file->argument->is_output && file->path;
}

static bool is_same(const char *path, const char *other) {
    return other && (strcmp(path, other) == 0 || file_is_same(path, other));
}

bool outputs_expect_writable(const Run *run, GError **error) {
    g_autoptr(GPtrArray) files = files_of(run);
    for (guint i = 0; i < files->len; i++) {
        const StageFile *file = files->pdata[i];
        for (guint j = 0; is_written(file) && j < files->len; j++) {
            const StageFile *other = files->pdata[j];
            if ((i != j && is_same(file->path, other->path)) ||
                is_same(file->path, other->expected_path))
                return mark_fail(file->mark, error, "output %s would replace %s, which %s uses",
                                 file->argument->spec->name, file->path,
                                 other->argument->spec->name);
        }
        // Opening a pipe would wake its reader, so only the folder of a new file is tried.
        if (!is_written(file) || g_file_test(file->path, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(Output) trial = output_open(file->path, error);
        if (!trial)
            return false;
    }
    return true;
}

bool outputs_write(const Run *run, GError **error) {
    g_autoptr(GPtrArray) files = files_of(run);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free);
    for (guint i = 0; i < files->len; i++) {
        const StageFile *file = files->pdata[i];
        if (!is_written(file))
            continue;
        g_autoptr(Tensor) values = argument_read(file->argument, error);
        Output *output = values ? tensor_file_write(file->path, values, error) : NULL;
        if (!output)
            return false;
        g_ptr_array_add(outputs, output);
    }
    for (guint i = 0; i < outputs->len; i++)
        if (!output_commit(outputs->pdata[i], error))
            return false;
    return true;
}
