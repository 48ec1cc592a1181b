#include "study/experiment/outputs.h"

#include "sim/data/formats/tensor_file.h"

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

bool outputs_reserve(const Run *run, const char *other, GError **error) {
    g_autoptr(GPtrArray) files = files_of(run);
    if (other && !output_reserve(other, error))
        return false;
    for (guint i = 0; i < files->len; i++) {
        const StageFile *file = files->pdata[i];
        if (is_written(file) && !output_reserve(file->path, error))
            return mark_prefix(file->mark, error);
    }
    return true;
}

bool outputs_write(const Run *run, GPtrArray *notes, GError **error) {
    g_autoptr(GPtrArray) files = files_of(run);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free);
    for (guint i = 0; i < files->len; i++) {
        const StageFile *file = files->pdata[i];
        if (!is_written(file))
            continue;
        if (!run_has_values(run)) {
            g_ptr_array_add(
                notes, g_strdup_printf("%s is not written, since --timing-only computes no values",
                                       file->path));
            continue;
        }
        g_autoptr(Tensor) values = argument_read(file->argument, error);
        Output *output =
            values ? tensor_file_write(file->path, file->format, values, notes, error) : NULL;
        if (!output)
            return false;
        g_ptr_array_add(outputs, output);
    }
    for (guint i = 0; i < outputs->len; i++)
        if (!output_commit(outputs->pdata[i], error))
            return false;
    return true;
}
