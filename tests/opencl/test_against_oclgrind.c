// Each file in kernels/ leaves the same buffers here and in Oclgrind. Its lines that start with
// "//:" are its experiment.
#include "frontends/opencl/host/invocation.h"
#include "study/experiment/file.h"
#include "tests/support/support.h"

#include <glob.h>
#include <math.h>

static glob_t files;

static char *experiment_text(const char *path) {
    g_autofree char *source = NULL;
    ck_assert(g_file_get_contents(path, &source, NULL, NULL));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "machine: coolidge\nkernel: %s\n", path);
    for (const char *at = source; (at = strstr(at, "//: "));) {
        at += strlen("//: ");
        g_string_append_len(text, at, (gssize)strcspn(at, "\n") + 1);
    }
    return g_string_free(text, false);
}

static const Invocation *invocation_of(const Run *run) {
    return run_stage_at(run, 0)->plan->state;
}

static void append_argument(GString *text, const Dispatch *dispatch,
                            const KernelParameter *parameter) {
    const uint64_t *slot = &dispatch->arguments[parameter->slot];
    const unsigned char *bytes = (const unsigned char *)slot;
    int64_t size = parameter->layout->bytes;
    bool is_pointer = parameter->is_pointer;
    if (is_pointer) {
        const Object *object = &dispatch->objects[*slot >> OFFSET_BITS];
        bytes = object->buffer ? device_bytes(object->buffer) : NULL;
        size = object->bytes;
    }
    g_string_append_printf(text, "<size=%d uchar%s>", (int)size,
                           is_pointer && bytes ? " dump" : "");
    for (int64_t i = 0; bytes && i < size; i++)
        g_string_append_printf(text, " %d", bytes[i]);
    g_string_append_c(text, '\n');
}

// The bytes of each global buffer in turn, after a launch like this one, which has not run yet.
static GByteArray *oclgrind_results(const Invocation *invocation) {
    const Dispatch *dispatch = &invocation->dispatch;
    const Summary *summary = invocation->summary;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n", invocation->plan->kernel->name, summary->entry);
    for (int i = 0; i < 6; i++)
        g_string_append_printf(text, "%d\n",
                               (int)(i < 3 ? dispatch->global : dispatch->local)[i % 3]);
    for (guint i = 0; i < summary->parameters->len; i++)
        append_argument(text, dispatch, summary_parameter(summary, i));
    const Value *options = &settings_find(invocation->plan->problem, "options")->value;
    g_autoptr(Outcome) outcome =
        shell("oclgrind-kernel --num-threads 1 --build-options '-cl-opt-disable -w -I "
              "tests/opencl/kernels %s' %s",
              options->known ? options->text : "", scratch_file("launch.sim", text->str));
    ck_assert_msg(outcome->status == 0 && !*outcome->err, "%s: Oclgrind: %.1000s",
                  invocation->plan->kernel->name, outcome->err);
    GByteArray *bytes = g_byte_array_new();
    for (const char *at = outcome->out; *at; at++)
        if (at[0] == ']' && at[1] == ' ' && at[2] == '=')
            g_byte_array_append(bytes, &(guint8){(guint8)g_ascii_strtoull(at + 3, NULL, 10)}, 1);
    return bytes;
}

// Integers are exact. Reals may differ by a few roundings, since Oclgrind does not always fuse.
static bool agree(long double ours, long double theirs, NumberType type) {
    long double rounding = type.kind != 'f' ? 0 : type.bytes == 4 ? 2e-5L : 1e-12L;
    return ours == theirs || (isnan(ours) && isnan(theirs)) ||
           (isfinite(theirs) && fabsl(ours - theirs) <= rounding * fmaxl(fabsl(theirs), 1));
}

static void assert_same_buffers(const Invocation *invocation, const GByteArray *expected) {
    const char *theirs = (const char *)expected->data;
    for (const Binding *at = invocation->bindings;
         at < invocation->bindings + invocation->binding_count; at++) {
        const Layout *layout = (at->output ? at->output : at->input)->layout;
        for (int64_t i = 0; layout_bytes(layout, i) < at->object->bytes; i++) {
            long double value = layout_load(layout, device_bytes(at->object->buffer), i);
            long double wanted = layout_load(layout, theirs, i);
            if (!agree(value, wanted, layout->fields[i % layout->field_count].type))
                ck_abort_msg("%s: number %d of %s is %.20Lg, and in Oclgrind %.20Lg",
                             invocation->plan->kernel->name, (int)i, at->object->name, value,
                             wanted);
        }
        theirs += at->object->bytes;
    }
    ck_assert_int_eq(theirs - (const char *)expected->data, expected->len);
}

START_TEST(gives_the_same_results) {
    g_autofree char *text = experiment_text(files.gl_pathv[_i]);
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(GByteArray) expected = NULL;
    for (bool is_linearized = false; !is_linearized;) {
        GError *error = NULL;
        g_autoptr(Run) run = run_new(experiment, (RunOptions){0}, &error);
        ck_assert_msg(run != NULL, "%.1500s", error->message);
        if (!expected)
            expected = oclgrind_results(invocation_of(run));
        ck_assert_msg(run_until(run, CYCLE_NEVER, &error) == ENGINE_FINISHED, "%s", error->message);
        assert_same_buffers(invocation_of(run), expected);
        is_linearized = invocation_of(run)->dispatch.mode == MODE_LINEARIZED;
        ck_assert(experiment_set(experiment, "mapping.mode=linearized", NULL));
    }
}
END_TEST

Suite *test_suite(void) {
    if (glob("tests/opencl/kernels/*.cl", 0, NULL, &files) != 0)
        abort();
    return suite_add_loop(suite_create("against Oclgrind"), gives_the_same_results,
                          (int)files.gl_pathc);
}
