#include "study/exec/ledger.h"

#include "sim/data/file.h"
#include "study/experiment/figures_json.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char FILE_NAME[] = "ledger";

Ledger ledger_open(const Setup *setup) {
    g_autofree char *path = setup->folder ? setup_path(setup, FILE_NAME) : NULL;
    return (Ledger){.file =
                        path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1};
}

// One write, so that the lines of two processes do not mix. It takes the entry.
static void add(Ledger *ledger, json_t *entry, Cycle end) {
    json_object_set_new(entry, "elapsed", json_integer(MAX(end - ledger->last_end, 0)));
    ledger->last_end = MAX(ledger->last_end, end);
    g_autofree char *text = json_dumps(entry, JSON_COMPACT);
    json_decref(entry);
    size_t bytes = strlen(text);
    text[bytes++] = '\n';
    if (write(ledger->file, text, bytes) == (ssize_t)bytes)
        return;
    fprintf(stderr, "tilesim: the profile ends here, as there is no room for it in %s\n",
            g_get_tmp_dir());
    ledger->file = -1;
}

// [file, line, is_uncoalesced, cycles of each cause...]
static json_t *pack_line(const ProfileLine *line) {
    json_t *row = json_pack("[s i b]", line->file, line->line, line->is_uncoalesced);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_array_append_new(row, json_integer(line->causes[cause]));
    return row;
}

void ledger_add_launch(Ledger *ledger, const KernelProfile *profile, Cycle end) {
    if (ledger->file < 0)
        return;
    json_t *lines = json_array();
    for (guint i = 0; i < profile->lines->len; i++)
        json_array_append_new(lines, pack_line(&g_array_index(profile->lines, ProfileLine, i)));
    add(ledger,
        OBJECT({"kernel", json_string(profile->entry)},
               {"work_groups", json_integer(profile->work_groups)},
               {"cycles", json_integer(profile->cycles)},
               {"local_bytes", json_integer(profile->local_bytes)},
               {"private_bytes", json_integer(profile->private_bytes)},
               {"printed", json_string(profile->printed)}, {"lines", lines}),
        end);
}

void ledger_add_transfer(Ledger *ledger, const HostTransfer *transfer) {
    if (ledger->file < 0)
        return;
    add(ledger,
        OBJECT({"route", json_integer(transfer->route)},
               {"bytes", json_integer(region_bytes(&transfer->from))},
               {"cycles", json_integer(transfer->end - transfer->start)}),
        transfer->end);
}

void ledger_add_fault(Ledger *ledger, const char *message, Cycle end) {
    if (ledger->file < 0)
        return;
    add(ledger, OBJECT({"fault", text_to_json(message)}), end);
}

static int64_t integer_of(const json_t *entry, const char *key) {
    return json_integer_value(json_object_get(entry, key));
}

static const char *text_of_key(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

static ProfileLine unpack_line(const json_t *row) {
    ProfileLine line = {g_intern_string(json_string_value(json_array_get(row, 0))),
                        .line = (int)json_integer_value(json_array_get(row, 1)),
                        .is_uncoalesced = json_is_true(json_array_get(row, 2))};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        line.causes[cause] = json_integer_value(json_array_get(row, 3 + cause));
    return line;
}

static KernelProfile *unpack_launch(const json_t *entry) {
    KernelProfile *launch = kernel_profile_new();
    launch->entry = g_intern_string(text_of_key(entry, "kernel"));
    launch->launches = 1;
    launch->work_groups = integer_of(entry, "work_groups");
    launch->cycles = integer_of(entry, "cycles");
    launch->local_bytes = integer_of(entry, "local_bytes");
    launch->private_bytes = integer_of(entry, "private_bytes");
    launch->printed = g_strdup(text_of_key(entry, "printed"));
    const json_t *rows = json_object_get(entry, "lines");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        ProfileLine line = unpack_line(json_array_get(rows, i));
        g_array_append_val(launch->lines, line);
    }
    return launch;
}

// Kernels of two sources may share a name. The first line is the kernel's own.
static void add_launch(HostReport *report, GHashTable *kernels, KernelProfile *launch) {
    const char *file = g_array_index(launch->lines, ProfileLine, 0).file;
    g_autofree char *key = g_strconcat(launch->entry, " ", file, NULL);
    KernelProfile *sum = g_hash_table_lookup(kernels, key);
    report->launches++;
    if (sum) {
        kernel_profile_add(sum, launch);
        kernel_profile_free(launch);
        return;
    }
    g_hash_table_insert(kernels, g_steal_pointer(&key), launch);
    g_ptr_array_add(report->profiles, launch);
}

static void add_entry(HostReport *report, GHashTable *kernels, const json_t *entry) {
    report->cycles += integer_of(entry, "elapsed");
    if (text_of_key(entry, "kernel")) {
        add_launch(report, kernels, unpack_launch(entry));
    } else if (text_of_key(entry, "fault")) {
        g_ptr_array_add(report->faults, g_strdup(text_of_key(entry, "fault")));
    } else {
        TransferTotals *totals = &report->transfers[integer_of(entry, "route")];
        totals->count++;
        totals->bytes += integer_of(entry, "bytes");
        totals->cycles += integer_of(entry, "cycles");
    }
}

HostReport *ledger_read(const Setup *setup, const Machine *machine) {
    HostReport *report = host_report_new(machine);
    g_autoptr(GHashTable) kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = setup_path(setup, FILE_NAME), *line = NULL;
    g_autoptr(FILE) file = fopen(path, "r");
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        g_autoptr(json_t) entry = json_loads(line, 0, NULL);
        if (entry)
            add_entry(report, kernels, entry);
    }
    for (guint i = 0; i < report->profiles->len; i++)
        kernel_profile_rank(report->profiles->pdata[i]);
    return report;
}
