#include "sim/data/formats/records.h"

#include "sim/arithmetic.h"

#include <errno.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 16 };

typedef struct {
    Reading *reading;
    FILE *stream;
    const Records *records;
    int64_t first, end; // the records that the part needs, in row order
    int64_t position;   // of the stream
    uint8_t *block;
    int64_t block_records;
} Cursor;

void records_swap_bytes(uint8_t *number, int bytes) {
    for (int low = 0, high = bytes - 1; low < high; low++, high--) {
        uint8_t kept = number[low];
        number[low] = number[high];
        number[high] = kept;
    }
}

// A short gap is read, since a seek may step back to fill the stream's buffer.
static bool move_to(Cursor *cursor, int64_t position) {
    int64_t gap = position - cursor->position;
    if (gap < 0 || gap > BLOCK_BYTES)
        return fseeko(cursor->stream, position, SEEK_SET) == 0;
    return fread(cursor->block, 1, (size_t)gap, cursor->stream) == (size_t)gap;
}

static bool fetch(Cursor *cursor, int64_t stored, int64_t count, void *into) {
    const Records *records = cursor->records;
    int64_t start = records->start + stored * records->bytes;
    if (!move_to(cursor, start))
        return false;
    cursor->position = start + count * records->bytes;
    return fread(into, (size_t)records->bytes, (size_t)count, cursor->stream) == (size_t)count;
}

static void put_record(const Cursor *cursor, uint8_t *record, int64_t index) {
    const Records *records = cursor->records;
    for (int64_t i = 0; i < records->field_count; i++) {
        const RecordField *field = &records->fields[i];
        uint8_t *number = record + field->offset;
        if (field->is_big_endian)
            records_swap_bytes(number, field->type.bytes);
        reading_put(cursor->reading, index * records->field_count + i,
                    number_load(number, field->type) - records->centre);
    }
}

// Records that are neighbours in the file, and `step` apart in row order.
static bool read_run(Cursor *cursor, int64_t stored, int64_t count, int64_t index, int64_t step) {
    for (int64_t done = 0; done < count; done += cursor->block_records) {
        int64_t taken = MIN(count - done, cursor->block_records);
        if (!fetch(cursor, stored + done, taken, cursor->block))
            return false;
        for (int64_t i = 0; i < taken; i++)
            put_record(cursor, cursor->block + i * cursor->records->bytes,
                       index + (done + i) * step);
    }
    return true;
}

static bool lies_as_in_tensor(const Cursor *cursor) {
    const Records *records = cursor->records;
    const Reading *reading = cursor->reading;
    NumberType type = reading->tensor->type;
    for (int64_t i = 0; i < records->field_count; i++)
        if (!number_types_match(records->fields[i].type, type) || records->fields[i].is_big_endian)
            return false;
    return records->bytes == records->field_count * type.bytes &&
           reading->first_word % records->field_count == 0 &&
           reading->end_word % records->field_count == 0;
}

static bool read_rows(Cursor *cursor) {
    int64_t count = cursor->end - cursor->first;
    if (lies_as_in_tensor(cursor))
        return fetch(cursor, cursor->first, count, cursor->reading->tensor->data);
    return read_run(cursor, cursor->first, count, cursor->first, 1);
}

static int compare_columns(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

// The stored places of the columns that a part shorter than a row lies in, in rising order.
static int64_t *list_columns(const Cursor *cursor, const Shape *row) {
    Shape reversed = *row;
    for (int axis = 0; axis < row->rank; axis++)
        reversed.sizes[axis] = row->sizes[row->rank - 1 - axis];
    int64_t count = cursor->end - cursor->first, *columns = g_new(int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        columns[i] = shape_row_order_index(&reversed, (cursor->first + i) % shape_elements(row));
    qsort(columns, (size_t)count, sizeof *columns, compare_columns);
    return columns;
}

// A column is all that shares every index but the first. The part has one run in each at most.
static bool read_columns(Cursor *cursor) {
    const Shape *array = &cursor->records->in_column_order;
    Shape row = *array;
    row.sizes[0] = 1;
    int64_t width = shape_elements(&row), touched = MIN(cursor->end - cursor->first, width);
    g_autofree int64_t *listed = touched < width ? list_columns(cursor, &row) : NULL;
    for (int64_t i = 0; i < touched; i++) {
        int64_t stored = listed ? listed[i] : i, column = shape_row_order_index(&row, stored);
        int64_t top = divide_up(cursor->first - column, width);
        int64_t bottom = divide_up(cursor->end - column, width);
        if (!read_run(cursor, stored * array->sizes[0] + top, bottom - top, top * width + column,
                      width))
            return false;
    }
    return true;
}

bool records_read(Reading *reading, FILE *stream, const Records *records, GError **error) {
    int64_t block_records = divide_up(BLOCK_BYTES, records->bytes);
    g_autofree uint8_t *block = g_malloc((size_t)(block_records * records->bytes));
    Cursor cursor = {
        reading,
        stream,
        records,
        .first = reading->first_word / records->field_count,
        .end = divide_up(reading->end_word, records->field_count),
        .position = ftello(stream),
        .block = block,
        .block_records = block_records,
    };
    if (records->in_column_order.rank > 1 ? read_columns(&cursor) : read_rows(&cursor))
        return true;
    return error_set(error, STATUS_BAD_INPUT, "cannot read its values: %s",
                     ferror(stream) ? g_strerror(errno) : "it is cut short");
}
