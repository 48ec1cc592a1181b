// What a kernel says: printf, with OpenCL's vectors ("%v4hlf"), into the profile, and marks in the
// trace. Neither takes any time.
#include "frontends/opencl/device/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APPEND(member, ...)                                                                        \
    do {                                                                                           \
        char *text = (member)->dispatch->printed;                                                  \
        size_t used = strlen(text);                                                                \
        snprintf(text + used, PRINTED_BYTES - used, __VA_ARGS__);                                  \
    } while (0)

void opencl_print_value(Core *core, int64_t site, uint64_t bits) {
    Member *member = member_of(core);
    if (!member->values)
        member->values = ts_host_memory(member->team->set->plan, MOST_PRINTED_VALUES, sizeof bits);
    if (member->value_count == MOST_PRINTED_VALUES)
        member_fault(member, site, "printf takes at most %d numbers", MOST_PRINTED_VALUES);
    member->values[member->value_count++] = bits;
}

// `style` has the flags, width and precision, and `size` is the length modifier.
static void print_one(Member *member, int64_t site, const char *style, const char *size, char kind,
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
        APPEND(member, format, (long long)(bits << unused) >> unused);
    else if (is_integer)
        APPEND(member, format, (unsigned long long)(bits << unused) >> unused);
    else if (kind == 's')
        APPEND(member, format, memory_string(member, site, bits));
    else if (kind == 'c')
        APPEND(member, format, (int)bits);
    else
        APPEND(member, format, real);
}

// Returns the rest of the format.
static const char *print_conversion(Member *member, int64_t site, const char *at, int *next) {
    char style[12] = {0}, *size = (char *)at + strspn(at, "-+ #0123456789.");
    size_t length = (size_t)(size - at);
    long count = *size == 'v' ? strtol(size + 1, &size, 10) : 1;
    const char *kind = size + strspn(size, "hlz");
    if (length >= sizeof style || !*kind || !strchr("diouxXpscfFeEgGaA", *kind) || count < 1 ||
        count > member->value_count - *next)
        member_fault(member, site, "printf's format does not suit its arguments, at '%%%.10s'", at);
    memcpy(style, at, length);
    for (long i = 0; i < count; i++) {
        APPEND(member, "%s", i ? "," : "");
        print_one(member, site, style, size, *kind, member->values[(*next)++]);
    }
    return kind + 1;
}

int64_t opencl_print(Core *core, int64_t site, uint64_t format) {
    Member *member = member_of(core);
    int next = 0;
    opencl_pause(core, site);
    for (const char *at = memory_string(member, site, format);
         *at && !member->dispatch->printed[PRINTED_BYTES - 2];) {
        int plain = at[0] == '%' ? at[1] == '%' : (int)strcspn(at, "%");
        APPEND(member, "%.*s", plain, at);
        at = plain ? at + plain + (*at == '%') : print_conversion(member, site, at + 1, &next);
    }
    member->value_count = 0;
    return 0;
}

void opencl_mark(Core *core, int64_t site, uint64_t name, int64_t value) {
    Member *member = member_of(core);
    device_mark(member->device, memory_string(member, site, name), value, stalls_at(member, site));
}
