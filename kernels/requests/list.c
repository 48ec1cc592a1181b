#include "kernels/requests/list.h"

#include "kernels/common/program_table.h"
#include "sim/words.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_REQUEST_BYTES = 4096 };

typedef enum { ADDRESS, OP, BYTES, FIELDS } Field;
static const char *const names[FIELDS + 1] = {"address", "op", "bytes"};
static const char summary[] = "address, op and optionally bytes";

// In decimal, or in hexadecimal after 0x.
static bool read_number(ProgramTable *program, Field field, double *number) {
    const char *text = program_table_cell(program, field);
    if (!*text)
        return PROGRAM_FAIL(program, field, "%s is missing", names[field]);
    if (g_ascii_strncasecmp(text, "0x", 2) != 0)
        return program_table_number(program, field, number);
    guint64 integer = 0;
    if (!g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &integer, NULL))
        return PROGRAM_FAIL(program, field, "'%s' is not a hexadecimal number of up to 64 bits",
                            text);
    *number = (double)integer;
    return true;
}

static bool read_integer(ProgramTable *program, Field field, int64_t least, int64_t most,
                         int64_t *integer) {
    double number = 0;
    if (!read_number(program, field, &number))
        return false;
    if (number < (double)least || number > (double)most || number != floor(number))
        return PROGRAM_FAIL(
            program, field, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %s%s",
            names[field], least, most, program_table_cell(program, field),
            field == ADDRESS && number > (double)most ? " (raise machine.ddr.bytes)" : "");
    *integer = (int64_t)number;
    return true;
}

static bool read_request(ProgramTable *program, ts_ddr ddr, ts_request *request) {
    int64_t bytes = ddr.burst_bytes;
    if (!read_integer(program, ADDRESS, 0, ddr.bytes - 1, &request->address))
        return false;
    if (!*program_table_cell(program, BYTES))
        request->address -= request->address % bytes;
    else if (!read_integer(program, BYTES, 1, MAX_REQUEST_BYTES, &bytes))
        return false;
    request->bytes = (int32_t)bytes;
    const char *op = program_table_cell(program, OP);
    request->writes = names_match(op, "write") || names_match(op, "w");
    return request->writes || names_match(op, "read") || names_match(op, "r") ||
           PROGRAM_FAIL(program, OP, "unknown op '%s' (known: read, write)", op);
}

RequestList request_list_read(ts_plan *plan, const char *path) {
    RequestList list = {0};
    ts_ddr ddr = ts_ddr_of(plan);
    ProgramTable program;
    if (program_table_open(&program, path, names, summary) &&
        program_table_has_column(&program, ADDRESS) && program_table_has_rows(&program)) {
        list.requests = ts_host_memory(plan, table_row_count(program.table), sizeof(ts_request));
        while (program_table_next(&program) &&
               read_request(&program, ddr, &list.requests[list.count]))
            list.count++;
    }
    program_table_close(&program, plan);
    return list;
}
