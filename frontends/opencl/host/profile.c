#include "frontends/opencl/host/invocation.h"

#include <math.h>

enum { MOST_LINES = 20 };

typedef struct {
    size_t index;
    Cycle cycles;
    bool is_uncoalesced;
} Rank;

static int compare_ranks(const void *a, const void *b) {
    const Rank *left = a, *right = b;
    return left->cycles != right->cycles
               ? (left->cycles < right->cycles ? 1 : -1)
               : (left->index > right->index) - (left->index < right->index);
}

static json_t *valid_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *source_text(const char *file, int64_t line) {
    g_autofree char *text = NULL;
    g_file_get_contents(file, &text, NULL, NULL);
    g_auto(GStrv) rows = g_strsplit(text ? text : "", "\n", (int)line + 1);
    return valid_text(line > 0 && line <= g_strv_length(rows) ? g_strstrip(rows[line - 1]) : "");
}

static json_t *causes_to_json(const Cycle *cycles) {
    json_t *causes = json_object();
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if (cause != CAUSE_RECEIVE && cause != CAUSE_SEND)
            json_object_set_new(causes, cause_name(cause), json_integer(cycles[cause]));
    return causes;
}

// The costliest, and every one that is marked.
static json_t *lines_to_json(const Invocation *invocation, Cycle (*lines)[CAUSE_COUNT],
                             Cycle *totals) {
    const json_t *places = json_object_get(invocation->program->summary, "lines");
    size_t count = json_array_size(places);
    g_autofree Rank *ranks = g_new0(Rank, count);
    Cycle total = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i].index = i;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
            ranks[i].cycles += lines[i][cause];
            totals[cause] += lines[i][cause];
        }
        total += ranks[i].cycles;
    }
    for (const Site *site = invocation->dispatch.sites;
         site < invocation->dispatch.sites + invocation->dispatch.site_count; site++)
        ranks[site->line_index].is_uncoalesced |= 2 * site->scattered > site->accesses;
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    json_t *list = json_array();
    for (size_t i = 0; i < count && ranks[i].cycles; i++) {
        const json_t *place = json_array_get(places, ranks[i].index);
        const char *file = json_string_value(json_array_get(place, 0));
        if (i < MOST_LINES || ranks[i].is_uncoalesced)
            json_array_append_new(list, json_pack("{ss sI so sI sf so sb}", "file", file, "line",
                                                  (json_int_t)summary_item(place, 1), "text",
                                                  source_text(file, summary_item(place, 1)),
                                                  "cycles", (json_int_t)ranks[i].cycles, "share",
                                                  (double)ranks[i].cycles / (double)total, "causes",
                                                  causes_to_json(lines[ranks[i].index]),
                                                  "uncoalesced", ranks[i].is_uncoalesced));
    }
    return list;
}

// The host's queue is in order: it writes each buffer, launches, and reads each output.
static json_t *host_to_json(const Invocation *invocation) {
    const Machine *machine = invocation->plan->machine;
    double cycles[2] = {0}, hertz = machine->clock_mhz * 1e6;
    json_int_t bytes[2] = {0};
    for (const Binding *binding = invocation->bindings;
         binding < invocation->bindings + invocation->binding_count; binding++) {
        // What another stage hands over, or takes, stays on the device.
        const bool crosses[] = {binding->is_sent &&
                                    !(binding->input && binding->input->buffer->is_housed),
                                binding->output && !binding->output->buffer->is_housed};
        for (int way = 0; way < 2; way++) {
            bytes[way] += crosses[way] * binding->object->bytes;
            cycles[way] += crosses[way] *
                           ((double)machine->host.latency_cycles +
                            ceil((double)binding->object->bytes / machine->host.bytes_per_cycle));
        }
    }
    double launching = (double)(invocation->dispatch.launches * machine->host.launch_cycles);
    ts_metric(invocation->plan, "host_write_cycles", cycles[0]);
    ts_metric(invocation->plan, "host_launch_cycles", launching);
    ts_metric(invocation->plan, "host_read_cycles", cycles[1]);
    return json_pack("{sI sf sf sI sf}", "write_bytes", bytes[0], "write_seconds",
                     cycles[0] / hertz, "launch_seconds", launching / hertz, "read_bytes", bytes[1],
                     "read_seconds", cycles[1] / hertz);
}

int64_t profile_make(const Invocation *invocation) {
    const Dispatch *dispatch = &invocation->dispatch;
    const json_t *summary = invocation->program->summary;
    Cycle(*lines)[CAUSE_COUNT] =
        ts_host_memory(invocation->plan,
                       (int64_t)json_array_size(json_object_get(summary, "lines")), sizeof *lines);
    Cycle totals[CAUSE_COUNT] = {0}, cycles = dispatch->end - dispatch->start;
    int64_t operations = costs_by_line(invocation, lines);
    json_t *list = lines_to_json(invocation, lines, totals);
    invocation->plan->profile = json_pack(
        "{ss sI sI sI sf sI sI so so so so}", "kernel", summary_text(summary, "entry"), "launches",
        (json_int_t)dispatch->launches, "work_groups", (json_int_t)group_count(dispatch), "cycles",
        (json_int_t)cycles, "seconds",
        (double)cycles / (invocation->plan->machine->clock_mhz * 1e6), "local_bytes",
        (json_int_t)dispatch->local_bytes, "private_bytes", (json_int_t)dispatch->private_bytes,
        "causes", causes_to_json(totals), "host", host_to_json(invocation), "lines", list,
        "printed", valid_text(dispatch->printed));
    return operations;
}
