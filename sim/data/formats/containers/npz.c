// NumPy's .npz: a zip archive of .npy files, stored or compressed. One is read as a stream, so
// that its header is seen before anything is expanded.
#include "sim/data/file.h"
#include "sim/data/formats/container.h"
#include "sim/data/formats/npy.h"

#include <errno.h>
#include <string.h>
#include <zip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
    zip_file_t *file;
    bool is_compressed;
    int64_t position, size;
    bool has_jumped; // so its checksum cannot be verified
} Member;

static ssize_t read_member(void *cookie, char *bytes, size_t count) {
    Member *member = cookie;
    zip_int64_t found = zip_fread(member->file, bytes, count);
    member->position += MAX(found, 0);
    errno = EIO;
    return found;
}

// Compressed data can only be passed by expanding it.
static int seek_member(void *cookie, off64_t *offset, int whence) {
    Member *member = cookie;
    *offset += whence == SEEK_CUR ? member->position : 0;
    if (!member->is_compressed && *offset != member->position) {
        member->position = *offset;
        member->has_jumped = true;
        return zip_fseek(member->file, *offset, SEEK_SET);
    }
    char passed[1 << 16];
    while (member->position < *offset)
        if (read_member(member, passed,
                        (size_t)MIN(*offset - member->position, (int64_t)sizeof passed)) <= 0)
            return -1;
    return member->position == *offset ? 0 : -1;
}

// libzip compares the checksum when it is asked for more after the last byte.
static bool expect_undamaged(Member *member, GError **error) {
    char more;
    if (member->position == member->size && !member->has_jumped)
        read_member(member, &more, 1);
    if (zip_error_code_zip(zip_file_get_error(member->file)) == ZIP_ER_OK)
        return true;
    g_clear_error(error);
    return error_set(error, STATUS_BAD_INPUT, "it is damaged: %s", zip_file_strerror(member->file));
}

static bool read_array(Reading *reading, zip_t *archive, zip_uint64_t index, GError **error) {
    zip_stat_t entry;
    g_autoptr(zip_file_t) file = zip_fopen_index(archive, index, 0);
    if (!file || zip_stat_index(archive, index, 0, &entry) != 0)
        return error_set(error, STATUS_BAD_INPUT, "cannot read its array: %s",
                         zip_strerror(archive));
    Member member = {file, entry.comp_method != ZIP_CM_STORE,
                     .size = (int64_t)MIN(entry.size, INT64_MAX)};
    g_autoptr(FILE) stream =
        fopencookie(&member, "r", (cookie_io_functions_t){read_member, .seek = seek_member});
    bool is_read = npy_read_stream(reading, stream, member.size, error);
    return expect_undamaged(&member, error) && is_read;
}

static zip_t *open_archive(const Reading *reading, GError **error) {
    g_autofree char *path = reading_stream_path(reading);
    int code;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (archive)
        return archive;
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    error_set(error, STATUS_BAD_INPUT, "not a .npz file, or one that is cut short: %s",
              zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return NULL;
}

static bool read_npz(Reading *reading, GError **error) {
    g_autoptr(zip_t) archive = open_archive(reading, error);
    if (!archive)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) indices = g_array_new(false, false, sizeof(zip_uint64_t));
    for (zip_uint64_t i = 0; (zip_int64_t)i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, i, 0);
        if (!name || !g_str_has_suffix(name, ".npy"))
            continue;
        g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".npy")));
        g_array_append_val(indices, i);
    }
    if (!names->len)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is a zip archive with no .npy in it (save a spreadsheet as CSV)");
    int chosen = reading_choose_array(reading, names, error);
    return chosen >= 0 &&
           read_array(reading, archive, g_array_index(indices, zip_uint64_t, chosen), error);
}

CONTAINER_MODULE(read_npz);
