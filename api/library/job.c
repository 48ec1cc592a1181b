// The jobs of libtilesim.h. The work itself is done by tilesim-job, in api/job/.
#include "api/host_state.h"
#include "api/library/arrays.h"
#include "api/library/child.h"
#include "study/experiment/fault_json.h"
#include "study/experiment/figures_json.h"
#include "study/workers.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

struct tilesim_job {
    Child *child; // until it has ended
    // The rest is there from then on.
    Parcel *reply;    // or NULL, and then there is
    GError *failure;  // this, with
    char *fault_json; // this, unless it is bad input
    char *printed;
    GPtrArray *notes;
    GArray *outputs; // of tilesim_array, with one of zeros after them
    json_t *json;    // once a number has been asked for
};

const char *tilesim_version(void) {
    return TILESIM_VERSION;
}

static bool add_arrays(FILE *parcel, PartKind kind, const tilesim_array *arrays, GError **error) {
    for (const tilesim_array *array = arrays; array && array->name; array++)
        if (!array_add_to_parcel(array, parcel, kind, error))
            return false;
    return true;
}

static bool write_request(FILE *parcel, const tilesim_request *request, GError **error) {
    if (!request || !request->text == !request->path)
        return error_set(error, STATUS_BAD_INPUT,
                         "libtilesim: a request needs either a text or a path");
    parcel_add_text(parcel, PART_VERSION, TILESIM_VERSION);
    parcel_add_text(parcel, PART_COMMAND, request->command ? request->command : "run");
    parcel_add_text(parcel, PART_TEXT, request->text);
    parcel_add_text(parcel, PART_PATH, request->path);
    parcel_add_text(parcel, PART_OPTIONS, request->options);
    for (const char *const *set = request->set; set && *set; set++)
        parcel_add_text(parcel, PART_SET, *set);
    return add_arrays(parcel, PART_INPUT, request->inputs, error) &&
           add_arrays(parcel, PART_EXPECTED, request->expected, error);
}

// A job that gives up says why in its last line, and so does a loader that cannot start it.
static void explain_missing_reply(tilesim_job *job, int wait_status) {
    int code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : STATUS_DONE;
    char *line_end = strrchr(g_strchomp(job->printed), '\n');
    char *last_line = line_end ? line_end + 1 : job->printed;
    if (code == STATUS_DONE || !*last_line) {
        workers_explain_end(wait_status, &job->failure);
        return;
    }
    error_set(&job->failure,
              code == STATUS_PROGRAM_FAULT ? STATUS_PROGRAM_FAULT : STATUS_HOST_FAULT, "%s",
              last_line);
    *last_line = '\0';
}

static void conclude(tilesim_job *job) {
    g_autoptr(Child) child = g_steal_pointer(&job->child);
    job->printed = child ? child_printed(child) : g_strdup("");
    job->reply = child ? parcel_open(child->reply) : NULL;
    if (child && !job->reply)
        explain_missing_reply(job, child->wait_status);
    if (job->failure && job->failure->code != STATUS_BAD_INPUT) {
        g_autoptr(json_t) fault = fault_to_json(job->failure, NULL);
        job->fault_json = json_dumps(fault, REPORT_JSON_FLAGS);
    }
    job->notes = parcel_texts(job->reply, PART_NOTE);
    job->outputs = g_array_sized_new(true, true, sizeof(tilesim_array), 1);
    for (guint i = 0; job->reply && i < job->reply->parts->len; i++) {
        if (parcel_part(job->reply, i)->kind != PART_OUTPUT)
            continue;
        tilesim_array output = array_of_part(parcel_part(job->reply, i));
        g_array_append_val(job->outputs, output);
    }
}

static Child *start_child(const tilesim_request *request, GError **error) {
    g_autoptr(Child) child = child_new(error);
    if (!child || !write_request(child->request, request, error) || !child_start(child, error))
        return NULL;
    return g_steal_pointer(&child);
}

tilesim_job *tilesim_start(const tilesim_request *request) {
    WITH_DEFAULT_HOST_STATE;
    tilesim_job *job = g_new0(tilesim_job, 1);
    // A file in memory is bound by `ulimit -f` too. Passing that must be an error, and not a
    // signal.
    sigset_t too_large, callers;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &callers);
    job->child = start_child(request, &job->failure);
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (!job->child)
        conclude(job);
    return job;
}

bool tilesim_wait(tilesim_job *job, double seconds) {
    WITH_DEFAULT_HOST_STATE;
    do {
        if (job->child && child_wait(job->child, seconds))
            conclude(job);
    } while (job->child && seconds == INFINITY);
    return !job->child;
}

static tilesim_job *ended(tilesim_job *job) {
    tilesim_wait(job, INFINITY);
    return job;
}

tilesim_job *tilesim_run(const tilesim_request *request) {
    return ended(tilesim_start(request));
}

void tilesim_job_free(tilesim_job *job) {
    if (!job)
        return;
    g_clear_pointer(&job->child, child_free);
    g_clear_pointer(&job->reply, parcel_free);
    g_clear_error(&job->failure);
    g_clear_pointer(&job->notes, g_ptr_array_unref);
    g_clear_pointer(&job->outputs, g_array_unref);
    json_decref(job->json);
    free(job->fault_json);
    g_free(job->printed);
    g_free(job);
}

tilesim_status tilesim_job_status(tilesim_job *job) {
    if (ended(job)->failure)
        return (tilesim_status){job->failure->code, job->failure->message};
    int exit_code = (int)strtol(parcel_text(job->reply, PART_EXIT_CODE), NULL, 10);
    return (tilesim_status){exit_code, parcel_text(job->reply, PART_MESSAGE)};
}

const char *tilesim_job_json(tilesim_job *job) {
    return ended(job)->reply ? parcel_text(job->reply, PART_JSON) : job->fault_json;
}

// An item of a list goes by its number.
static const json_t *member_of(const json_t *value, const char *name) {
    guint64 index;
    if (json_is_array(value) && g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT, &index, NULL))
        return json_array_get(value, index);
    return json_object_get(value, name);
}

// A name may have dots of its own, as a sweep's columns do.
static const json_t *value_at(const json_t *value, const char *key) {
    const char *dot = strchr(key, '.');
    if (!dot || member_of(value, key))
        return member_of(value, key);
    g_autofree char *first = g_strndup(key, (size_t)(dot - key));
    return value_at(member_of(value, first), dot + 1);
}

double tilesim_job_number(tilesim_job *job, const char *key) {
    WITH_DEFAULT_HOST_STATE;
    const char *text = tilesim_job_json(job);
    if (text && !job->json)
        job->json = json_loads(text, 0, NULL);
    const json_t *value = value_at(job->json, key);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const tilesim_array *tilesim_job_outputs(tilesim_job *job) {
    return (const tilesim_array *)ended(job)->outputs->data;
}

const tilesim_array *tilesim_job_output(tilesim_job *job, const char *name) {
    for (const tilesim_array *output = tilesim_job_outputs(job); output->name; output++)
        if (g_str_equal(output->name, name))
            return output;
    return NULL;
}

const char *tilesim_job_html(tilesim_job *job) {
    return parcel_text(ended(job)->reply, PART_HTML);
}

const char *const *tilesim_job_notes(tilesim_job *job) {
    return (const char *const *)ended(job)->notes->pdata;
}

const char *tilesim_job_printed(tilesim_job *job) {
    return ended(job)->printed;
}
