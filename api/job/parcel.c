// A part is a header, a name and the data. Each of the three starts at a multiple of ALIGNMENT.
#include "api/job/parcel.h"

#include "sim/arithmetic.h"
#include "sim/data/formats/npy.h"

#include <fcntl.h>
#include <string.h>

enum { ALIGNMENT = 64 };

typedef struct {
    int64_t kind, name_bytes, data_bytes;
} Header;

// With at least one zero, which ends a text.
static int64_t padded(int64_t bytes) {
    return round_up(bytes + 1, ALIGNMENT);
}

static void write_padding(FILE *parcel, int64_t bytes) {
    static const char zeros[ALIGNMENT];
    fwrite(zeros, 1, (size_t)(padded(bytes) - bytes), parcel);
}

static void write_padded(FILE *parcel, const void *data, int64_t bytes) {
    fwrite(data, 1, (size_t)bytes, parcel);
    write_padding(parcel, bytes);
}

void parcel_add(FILE *parcel, Part part) {
    Header header = {part.kind, (int64_t)strlen(part.name), (int64_t)part.bytes};
    write_padded(parcel, &header, sizeof header);
    write_padded(parcel, part.name, header.name_bytes);
    write_padded(parcel, part.data, header.data_bytes);
}

void parcel_add_text(FILE *parcel, PartKind kind, const char *text) {
    if (text)
        parcel_add(parcel, (Part){kind, "", text, strlen(text)});
}

void parcel_add_array(FILE *parcel, PartKind kind, const char *name, const Tensor *array) {
    Header header = {kind, .name_bytes = (int64_t)strlen(name)};
    off_t header_start = ftello(parcel);
    write_padded(parcel, &header, sizeof header);
    write_padded(parcel, name, header.name_bytes);
    off_t data_start = ftello(parcel);
    npy_write(array, parcel);
    header.data_bytes = ftello(parcel) - data_start;
    write_padding(parcel, header.data_bytes);

    fseeko(parcel, header_start, SEEK_SET);
    fwrite(&header, sizeof header, 1, parcel);
    fseeko(parcel, 0, SEEK_END);
}

bool parcel_seal(FILE *parcel) {
    return fflush(parcel) == 0 && !ferror(parcel) &&
           fcntl(fileno(parcel), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK) == 0;
}

Parcel *parcel_open(int descriptor) {
    GMappedFile *file = fcntl(descriptor, F_GET_SEALS) > 0
                            ? g_mapped_file_new_from_fd(descriptor, true, NULL)
                            : NULL;
    if (!file)
        return NULL;
    Parcel parcel = {file, g_array_new(false, false, sizeof(Part))};
    const char *next = g_mapped_file_get_contents(file);
    for (const char *end = next + g_mapped_file_get_length(file); next < end;) {
        const Header *header = (const Header *)next;
        const char *name = next + padded(sizeof *header);
        const char *data = name + padded(header->name_bytes);
        Part part = {(PartKind)header->kind, name, data, (size_t)header->data_bytes};
        g_array_append_val(parcel.parts, part);
        next = data + padded(header->data_bytes);
    }
    return g_memdup2(&parcel, sizeof parcel);
}

void parcel_free(Parcel *parcel) {
    g_mapped_file_unref(parcel->file);
    g_array_unref(parcel->parts);
    g_free(parcel);
}

const char *parcel_text(const Parcel *parcel, PartKind kind) {
    g_autoptr(GPtrArray) texts = parcel_texts(parcel, kind);
    return texts->pdata[0];
}

GPtrArray *parcel_texts(const Parcel *parcel, PartKind kind) {
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; parcel && i < parcel->parts->len; i++)
        if (parcel_part(parcel, i)->kind == kind)
            g_ptr_array_add(texts, (char *)parcel_part(parcel, i)->data);
    return texts;
}
