// printf, with OpenCL's vectors: "%v4hlf". The text goes to the profile, and takes no time.
#include "kernels/opencl/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APPEND(worker, ...)                                                                        \
    do {                                                                                           \
        char *text = (worker)->launch->printed;                                                    \
        size_t used = strlen(text);                                                                \
        snprintf(text + used, PRINTED_BYTES - used, __VA_ARGS__);                                  \
    } while (0)

void opencl_print_value(Core *core, int64_t site, uint64_t bits) {
    Worker *worker = worker_of(core);
    if (!worker->values)
        worker->values = ts_host_memory(worker->team->crew->plan, MOST_PRINTED_VALUES, sizeof bits);
    if (worker->value_count == MOST_PRINTED_VALUES)
        worker_fault(worker, site, "printf takes at most %d numbers", MOST_PRINTED_VALUES);
    worker->values[worker->value_count++] = bits;
}

// `style` has the flags, width and precision, and `size` is the length modifier.
static void print_one(Worker *worker, int64_t site, const char *style, const char *size, char kind,
                      uint64_t bits) {
    char format[32];
    bool is_integer = strchr("diouxXp", kind);
    snprintf(format, sizeof format, "%%%s%s%c", style, is_integer ? "ll" : "",
             kind == 'p' ? 'x' : kind);
    int unused = *size == 'l' || *size == 'z' || kind == 'p' ? 0
                 : *size != 'h' || size[1] == 'l'            ? 32
                 : size[1] == 'h'                            ? 56
                                                             : 48;
    double real;
    memcpy(&real, &bits, sizeof real);
    if (kind == 'd' || kind == 'i')
        APPEND(worker, format, (long long)(bits << unused) >> unused);
    else if (is_integer)
        APPEND(worker, format, (unsigned long long)(bits << unused) >> unused);
    else if (kind == 's')
        APPEND(worker, format, memory_string(worker, site, bits));
    else if (kind == 'c')
        APPEND(worker, format, (int)bits);
    else
        APPEND(worker, format, real);
}

// Returns the rest of the format.
static const char *print_conversion(Worker *worker, int64_t site, const char *at, int *next) {
    char style[12] = {0}, *size = (char *)at + strspn(at, "-+ #0123456789.");
    size_t length = (size_t)(size - at);
    long count = *size == 'v' ? strtol(size + 1, &size, 10) : 1;
    const char *kind = size + strspn(size, "hlz");
    if (length >= sizeof style || !*kind || !strchr("diouxXpscfFeEgGaA", *kind) || count < 1 ||
        count > worker->value_count - *next)
        worker_fault(worker, site, "printf's format does not suit its arguments, at '%%%.10s'", at);
    memcpy(style, at, length);
    for (long i = 0; i < count; i++) {
        APPEND(worker, "%s", i ? "," : "");
        print_one(worker, site, style, size, *kind, worker->values[(*next)++]);
    }
    return kind + 1;
}

int64_t opencl_print(Core *core, int64_t site, uint64_t format) {
    Worker *worker = worker_of(core);
    int next = 0;
    opencl_pause(core, site);
    for (const char *at = memory_string(worker, site, format);
         *at && !worker->launch->printed[PRINTED_BYTES - 2];) {
        int plain = at[0] == '%' ? at[1] == '%' : (int)strcspn(at, "%");
        APPEND(worker, "%.*s", plain, at);
        at = plain ? at + plain + (*at == '%') : print_conversion(worker, site, at + 1, &next);
    }
    worker->value_count = 0;
    return 0;
}
