#include "study/partition/profile.h"

#include "frontends/toolchain/build.h"
#include "frontends/toolchain/embed.h"
#include "sim/data/file.h"
#include "study/partition/child.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

EMBED(probe_source, "study/partition/probe/probe.c");
EMBED(probe_header, "study/partition/probe/record.h");

enum { MOST_PROGRAM_BYTES = 16 << 20 };

static bool compile_probe(Build *build, const void *unused, GError **error) {
    (void)unused;
    return build_write(build, "probe.c", probe_source, error) &&
           build_write(build, "record.h", probe_header, error) &&
           build_run(build, TOOL_CLANG, ARGUMENTS("-O2", "-c", "probe.c"), error);
}

// Crashes and endless loops are kept as they were written. With the large code model, huge arrays
// link, and can then be refused by name. Without -Wno-everything, later clangs refuse old C.
static bool compile_program(Build *build, const void *source, GError **error) {
    g_autofree char *folder = build_cached(ARGUMENTS("probe"), compile_probe, NULL, error);
    g_autofree char *probe = folder ? g_build_filename(folder, "probe.o", NULL) : NULL;
    return probe &&
           build_compile(build, TOOL_CLANG,
                         ARGUMENTS("-O2", "-Xclang", "-disable-llvm-passes", "-U__OPTIMIZE__",
                                   "-Wno-everything", "-gline-tables-only",
                                   "-fno-discard-value-names", "-fno-math-errno",
                                   "-ffp-contract=off", "-fno-finite-loops",
                                   "-fno-delete-null-pointer-checks", "-emit-llvm", "-c", "-o",
                                   "plain.bc", "-x", "c", source),
                         error) &&
           build_run(build, TOOL_LLVM, ARGUMENTS("profile", "plain.bc", "hooked.bc", "graph.json"),
                     error) &&
           build_run(build, TOOL_CLANG,
                     ARGUMENTS("-w", "-mcmodel=large", probe, "hooked.bc", "-lm", "-o", "program"),
                     error);
}

static int64_t count_of(const Profile *profile, const char *list) {
    return (int64_t)json_array_size(json_object_get(profile->graph, list));
}

// Returns the descriptor of the record's file, or -1.
static int map_record(Profile *profile, int64_t memory_bytes, GError **error) {
    Record head = {.regions = count_of(profile, "regions"),
                   .objects = count_of(profile, "objects"),
                   .memory_bytes = memory_bytes,
                   .last_access = -1};
    head.bytes = (int64_t)sizeof head + 8 * (head.regions + head.objects) +
                 count_of(profile, "operations") * ((head.objects + 7) / 8);
    int file = memfd_create("profile", MFD_CLOEXEC);
    void *record = file >= 0 && ftruncate(file, head.bytes) == 0
                       ? mmap(NULL, (size_t)head.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (record == MAP_FAILED) {
        error_set(error, STATUS_HOST_FAULT, "cannot hold the profile: %s", g_strerror(errno));
        close(file);
        return -1;
    }
    profile->record = record;
    profile->record_bytes = (size_t)head.bytes;
    *profile->record = head;
    return file;
}

static bool expect_objects_fit(const Profile *profile, const char *path, GError **error) {
    for (int64_t i = 0; i < profile->record->objects; i++) {
        const json_t *object = profile_entry(profile, "objects", i);
        int64_t bytes = MAX(entry_integer(object, "bytes"), record_peaks(profile->record)[i]);
        if (bytes > profile->record->memory_bytes)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: the object %s reaches %" PRId64 " bytes, and a cluster's memory "
                             "holds %" PRId64 " (--memory-bytes sets that)",
                             path, entry_text(object, "name"), bytes,
                             profile->record->memory_bytes);
    }
    return true;
}

static bool expect_normal_end(const Profile *profile, const char *path, const ChildEnd *end,
                              double seconds, GError **error) {
    if (WIFEXITED(end->wait_status))
        return true;
    const json_t *region = profile_entry(profile, "regions", profile->record->last_region);
    int64_t line =
        entry_integer(profile_entry(profile, "operations", profile->record->last_access), "line");
    g_autofree char *place =
        g_strdup_printf("near line %" PRId64 ", in %s", line ? line : entry_integer(region, "line"),
                        entry_text(region, "function"));
    if (end->is_late)
        return error_set(error, STATUS_PROGRAM_FAULT,
                         "%s: the program did not end within %g s, and was stopped %s "
                         "(--max-seconds raises the limit)",
                         path, seconds, place);
    return error_set(error, STATUS_PROGRAM_FAULT, "%s: the program crashed (%s) %s%s%s", path,
                     g_strsignal(WTERMSIG(end->wait_status)), place, *end->last_words ? "\n" : "",
                     end->last_words);
}

static bool run_program(Profile *profile, const char *path, const char *folder,
                        int64_t memory_bytes, double seconds, GError **error) {
    g_autofree char *graph = g_build_filename(folder, "graph.json", NULL);
    g_autofree char *program = g_build_filename(folder, "program", NULL);
    profile->graph = json_load_file(graph, 0, NULL);
    if (!profile->graph)
        return error_set(error, STATUS_HOST_FAULT, "cannot read %s: remove its folder", graph);
    int file = map_record(profile, memory_bytes, error);
    if (file < 0)
        return false;
    ChildEnd end = {0};
    bool has_run = expect_objects_fit(profile, path, error) &&
                   child_run(program, file, RECORD_DESCRIPTOR, seconds, &end, error);
    close(file);
    profile->exit_status = WEXITSTATUS(end.wait_status);
    return has_run && expect_objects_fit(profile, path, error) &&
           expect_normal_end(profile, path, &end, seconds, error);
}

Profile *profile_new(const char *path, int64_t memory_bytes, double seconds, GError **error) {
    g_autoptr(GBytes) text = file_read(path, MOST_PROGRAM_BYTES, error);
    g_autofree char *source = g_canonicalize_filename(path, NULL);
    g_autofree char *folder =
        text ? build_cached(ARGUMENTS("profile", source), compile_program, source, error) : NULL;
    g_autoptr(Profile) profile = g_new0(Profile, 1);
    return folder && run_program(profile, path, folder, memory_bytes, seconds, error)
               ? g_steal_pointer(&profile)
               : NULL;
}

void profile_free(Profile *profile) {
    if (profile->record)
        munmap(profile->record, profile->record_bytes);
    json_decref(profile->graph);
    g_free(profile);
}
