// A SigMF archive: a plain tar file of recordings. libarchive finds its members, which are then
// read where they lie.
#include "sim/data/formats/container.h"
#include "sim/data/formats/sigmf.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    int64_t start, bytes;
} Member;

// From each member's name, without its folder, to its Member. Adds the recordings' names.
static GHashTable *list_members(const Reading *reading, GPtrArray *recordings, GError **error) {
    g_autofree char *path = reading_stream_path(reading);
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_format_tar(archive);
    int status = archive_read_open_filename(archive, path, 1 << 16);
    for (struct archive_entry *entry; status >= ARCHIVE_WARN;) {
        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            return g_steal_pointer(&members);
        if (status < ARCHIVE_WARN || !archive_entry_pathname(entry) ||
            archive_entry_sparse_count(entry))
            continue;
        char *name = g_path_get_basename(archive_entry_pathname(entry));
        if (g_str_has_suffix(name, SIGMF_META) && *name != '.')
            g_ptr_array_add(recordings, g_strndup(name, strlen(name) - strlen(SIGMF_META)));
        Member member = {archive_filter_bytes(archive, 0), archive_entry_size(entry)};
        g_hash_table_insert(members, name, g_memdup2(&member, sizeof member));
    }
    error_set(error, STATUS_BAD_INPUT, "cannot read it as a SigMF archive: %s",
              archive_error_string(archive));
    return NULL;
}

static const Member *member_of(GHashTable *members, const char *recording, const char *ending) {
    g_autofree char *name = g_strconcat(recording, ending, NULL);
    return g_hash_table_lookup(members, name);
}

static bool read_tar(Reading *reading, GError **error) {
    g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) members = list_members(reading, recordings, error);
    int chosen = members ? reading_choose_array(reading, recordings, error) : -1;
    if (chosen < 0)
        return false;
    const char *name = recordings->pdata[chosen];
    const Member *meta = member_of(members, name, SIGMF_META),
                 *data = member_of(members, name, SIGMF_DATA);
    if (!data)
        return error_set(error, STATUS_BAD_INPUT,
                         "it has no %s" SIGMF_DATA ", or only as a sparse file", name);

    size_t size = (size_t)MIN(meta->bytes, SIGMF_MAX_META_BYTES);
    char *text = g_malloc(size + 1);
    fseeko(reading->stream, meta->start, SEEK_SET);
    g_autoptr(GBytes) description = g_bytes_new_take(text, fread(text, 1, size, reading->stream));
    return sigmf_read_dataset(reading, description, reading->stream, data->start, data->bytes,
                              error);
}

CONTAINER_MODULE(read_tar);
