#include "sim/data/file.h"
#include "sim/data/used_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static GBytes *refuse_read(const char *path, GError **error) {
    error_set(error, STATUS_BAD_INPUT, "%s: cannot read: %s", path, g_strerror(errno));
    return NULL;
}

static GBytes *refuse_size(const char *path, size_t max_bytes, GError **error) {
    error_set(error, STATUS_BAD_INPUT, "%s: larger than the limit of %zu MiB", path,
              max_bytes >> 20);
    return NULL;
}

// Pipes and devices, whose size is not known ahead.
static GBytes *read_stream(int descriptor, const char *path, size_t max_bytes, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    char block[65536];
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) != 0;) {
        if (count < 0)
            return refuse_read(path, error);
        if (text->len + (size_t)count > max_bytes)
            return refuse_size(path, max_bytes, error);
        g_string_append_len(text, block, count);
    }
    return g_string_free_to_bytes(g_steal_pointer(&text));
}

static GBytes *read_open(int descriptor, const char *path, size_t max_bytes, GError **error) {
    enum { MAX_STREAM_BYTES = 256 << 20 };
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return read_stream(descriptor, path, MIN(max_bytes, MAX_STREAM_BYTES), error);
    if ((size_t)status.st_size > max_bytes)
        return refuse_size(path, max_bytes, error);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : refuse_read(path, error);
}

GBytes *file_read(const char *path, size_t max_bytes, GError **error) {
    if (!used_files_add_input(path, error))
        return NULL;

    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse_read(path, error);
    GBytes *bytes = read_open(descriptor, path, max_bytes, error);
    close(descriptor);
    return bytes;
}

GBytes *file_read_standard_input(size_t max_bytes, GError **error) {
    // It may be a file that an output would replace.
    if (!used_files_add_input("/dev/stdin", error))
        return NULL;
    return read_stream(STDIN_FILENO, STANDARD_INPUT_NAME, max_bytes, error);
}

static FILE *copy_to_temporary_file(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, error);
    if (!bytes)
        return NULL;
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autoptr(FILE) copy = tmpfile();
    if (copy && fwrite(data, 1, size, copy) == size && fflush(copy) == 0)
        return g_steal_pointer(&copy);
    error_set(error, STATUS_HOST_FAULT, "cannot write a temporary file: %s", g_strerror(errno));
    return NULL;
}

FILE *file_open(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return copy_to_temporary_file(path, error);
    if (!used_files_add_input(path, error))
        return NULL;
    FILE *stream = fopen(path, "re");
    if (!stream)
        refuse_read(path, error);
    return stream;
}

int64_t file_size(FILE *stream) {
    fseeko(stream, 0, SEEK_END);
    int64_t size = ftello(stream);
    rewind(stream);
    return size;
}

static bool refuse_write(const Output *output, GError **error) {
    return error_set(error, STATUS_HOST_FAULT, "%s: cannot write: %s", output->path,
                     g_strerror(errno));
}

static int open_descriptor(Output *output) {
    if (output->in_place)
        return open(output->path, O_WRONLY | O_CLOEXEC);
    g_autofree char *directory = g_path_get_dirname(output->path);
    int descriptor = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EOPNOTSUPP)
        return descriptor;
    output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
    return g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, 0666);
}

// A symbolic link keeps pointing at the new file, even if that is not there yet.
static char *target_of(const char *path) {
    enum { MOST_LINKS = 40 };
    char *real = realpath(path, NULL);
    if (real)
        return real;
    char *target = g_strdup(path), *link;
    for (int i = 0; i < MOST_LINKS && (link = g_file_read_link(target, NULL)); i++) {
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
        g_free(link);
    }
    return target;
}

Output *output_open(const char *path, GError **error) {
    if (!used_files_expect_unread(path, error))
        return NULL;

    g_autoptr(Output) output = g_new0(Output, 1);
    struct stat status;
    // A file with no name, which /dev/stdout may lead to, cannot be replaced either.
    output->in_place =
        stat(path, &status) == 0 ? !S_ISREG(status.st_mode) || !status.st_nlink : errno == ELOOP;
    output->path = output->in_place ? g_strdup(path) : target_of(path);
    int descriptor = open_descriptor(output);
    if (descriptor < 0 || !(output->stream = fdopen(descriptor, "w"))) {
        refuse_write(output, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

bool output_reserve(const char *path, GError **error) {
    if (!used_files_add_output(path, error))
        return false;
    // Opening a pipe would wake its reader, so only the folder of a new file is tried.
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Output) trial = output_open(path, error);
    return trial != NULL;
}

// A link cannot replace a file, so the file gets a name of its own and is then renamed.
static bool give_name(Output *output) {
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", fileno(output->stream));
    g_autofree char *name = g_strdup_printf("%s.%08x", output->path, g_random_int());
    if (linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return false;
    output->temporary = g_steal_pointer(&name);
    return true;
}

bool output_commit(Output *output, GError **error) {
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return refuse_write(output, error);
    if (output->in_place)
        return true;
    if ((!output->temporary && !give_name(output)) || rename(output->temporary, output->path) != 0)
        return refuse_write(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void output_free(Output *output) {
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->path);
    g_free(output);
}

bool file_write(const char *path, const void *data, size_t bytes, GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    fwrite(data, 1, bytes, output->stream);
    return output_commit(output, error);
}

void file_remove_all(const char *path) {
    g_autoptr(GDir) folder = g_remove(path) == 0 ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        file_remove_all(inner);
    }
    g_rmdir(path);
}

// Links are resolved, since ".." from a linked folder does not lead back.
static GStrv folders_above(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return g_strsplit(real ? real + 1 : "", "/", -1);
}

// A reader takes ".." off the folder as that was named, which may be through a link.
static bool leads_to(const char *relative, const char *other, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(other, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *found = g_canonicalize_filename(relative, folder);
    g_auto(GStrv) above_found = folders_above(found), above_path = folders_above(path);
    return g_strv_equal((const char **)above_found, (const char **)above_path);
}

char *file_path_from(const char *path, const char *other) {
    g_auto(GStrv) to = folders_above(path), from = folders_above(other);
    guint shared = 0;
    while (to[shared] && g_strcmp0(to[shared], from[shared]) == 0)
        shared++;
    if (!shared)
        return g_canonicalize_filename(path, NULL);
    g_autoptr(GString) relative = g_string_new(from[shared] ? "" : "./");
    for (guint i = shared; from[i]; i++)
        g_string_append(relative, "../");
    for (guint i = shared; to[i]; i++)
        g_string_append_printf(relative, "%s/", to[i]);
    g_autofree char *name = g_path_get_basename(path);
    g_string_append(relative, name);
    return leads_to(relative->str, other, path) ? g_strdup(relative->str)
                                                : g_canonicalize_filename(path, NULL);
}
