// tilesim-job, which libtilesim starts for each job. It reads a request, and writes a reply.
#include "api/job/work.h"
#include "sim/data/formats/memory_files.h"
#include "sim/data/used_files.h"
#include "sim/text.h"
#include "study/experiment/fault_json.h"
#include "study/process.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

// Nothing is ever sent on the lifeline. When the caller dies its end closes, and SIGIO then ends
// this process too.
static bool hold_lifeline(void) {
    struct pollfd lifeline = {LIFELINE_DESCRIPTOR, POLLIN, 0};
    return fcntl(LIFELINE_DESCRIPTOR, F_SETOWN, -getpid()) == 0 &&
           fcntl(LIFELINE_DESCRIPTOR, F_SETFL, O_ASYNC) == 0 && poll(&lifeline, 1, 0) == 0;
}

// With no reply, the library takes the last line for the message.
static void say_last_words(const char *message, Status status) {
    (void)status;
    fault_write_message(STDERR_FILENO, "");
    fault_write_message(STDERR_FILENO, message);
}

static Status serve(const Parcel *request, FILE *reply, GError **error) {
    const char *version = parcel_text(request, PART_VERSION);
    if (g_str_equal(version, TILESIM_VERSION))
        return work_do(request, reply, error);
    error_set(error, STATUS_HOST_FAULT,
              "libtilesim is of release %s, but tilesim-job is of " TILESIM_VERSION, version);
    return STATUS_HOST_FAULT;
}

int main(void) {
    process_set_up(say_last_words);
    g_autoptr(Parcel) request = hold_lifeline() ? parcel_open(REQUEST_DESCRIPTOR) : NULL;
    FILE *reply = request ? fdopen(REPLY_DESCRIPTOR, "w") : NULL;
    if (!reply) {
        fputs("tilesim-job is for libtilesim to start\n", stderr);
        return STATUS_HOST_FAULT;
    }
    // A compiler has no use for them.
    for (int descriptor = REQUEST_DESCRIPTOR; descriptor <= LIFELINE_DESCRIPTOR; descriptor++)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);

    g_autoptr(GError) error = NULL;
    used_files_begin();
    Status status = serve(request, reply, &error);
    used_files_end();
    memory_files_clear();

    parcel_add_text(reply, PART_EXIT_CODE, text_of("%d", error ? error->code : (int)status).chars);
    parcel_add_text(reply, PART_MESSAGE, error ? error->message : NULL);
    if (parcel_seal(reply))
        return STATUS_DONE;
    say_last_words("the results do not fit in the host's memory, or under `ulimit -f`",
                   STATUS_HOST_FAULT);
    return STATUS_HOST_FAULT;
}
