#include "models/plan/profile.h"

enum { MOST_LINES = 20, MOST_PRINTED_BYTES = 64 * 1024 };

KernelProfile *kernel_profile_new(void) {
    KernelProfile *profile = g_new0(KernelProfile, 1);
    profile->lines = g_array_new(false, false, sizeof(ProfileLine));
    return profile;
}

void kernel_profile_free(KernelProfile *profile) {
    g_array_unref(profile->lines);
    g_free(profile->printed);
    g_free(profile);
}

// Launches of one program have the same lines in the same order, so `likely` is tried first.
static ProfileLine *line_like(GArray *lines, const ProfileLine *line, guint likely) {
    for (guint tried = 0; tried < lines->len; tried++) {
        ProfileLine *known = &g_array_index(lines, ProfileLine, (likely + tried) % lines->len);
        if (known->file == line->file && known->line == line->line)
            return known;
    }
    ProfileLine added = {line->file, .line = line->line};
    g_array_append_val(lines, added);
    return &g_array_index(lines, ProfileLine, lines->len - 1);
}

void kernel_profile_add(KernelProfile *sum, const KernelProfile *more) {
    sum->launches += more->launches;
    sum->cycles += more->cycles;
    sum->instruction_kinds |= more->instruction_kinds;
    sum->work_groups = MAX(sum->work_groups, more->work_groups);
    sum->local_bytes = MAX(sum->local_bytes, more->local_bytes);
    sum->private_bytes = MAX(sum->private_bytes, more->private_bytes);
    if (*more->printed && strlen(sum->printed) < MOST_PRINTED_BYTES) {
        g_autofree char *before = sum->printed;
        sum->printed = g_strconcat(before, more->printed, NULL);
    }
    for (guint i = 0; i < more->lines->len; i++) {
        const ProfileLine *line = &g_array_index(more->lines, ProfileLine, i);
        ProfileLine *total = line_like(sum->lines, line, i);
        total->is_uncoalesced |= line->is_uncoalesced;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            total->causes[cause] += line->causes[cause];
    }
}

static const char *source_text(const ProfileLine *line) {
    g_autofree char *text = NULL;
    g_file_get_contents(line->file, &text, NULL, NULL);
    g_auto(GStrv) rows = g_strsplit(text ? text : "", "\n", line->line + 1);
    bool exists = line->line > 0 && (guint)line->line <= g_strv_length(rows);
    g_autofree char *valid = g_utf8_make_valid(exists ? g_strstrip(rows[line->line - 1]) : "", -1);
    return g_intern_string(valid);
}

static int compare_lines(const void *a, const void *b) {
    const ProfileLine *left = a, *right = b;
    return (left->cycles < right->cycles) - (left->cycles > right->cycles);
}

void kernel_profile_rank(KernelProfile *profile) {
    g_autoptr(GArray) all = profile->lines;
    Cycle total = 0;
    for (guint i = 0; i < all->len; i++) {
        ProfileLine *line = &g_array_index(all, ProfileLine, i);
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
            line->cycles += line->causes[cause];
            profile->causes[cause] += line->causes[cause];
        }
        total += line->cycles;
    }
    g_array_sort(all, compare_lines);

    profile->lines = g_array_new(false, false, sizeof(ProfileLine));
    for (guint i = 0; i < all->len; i++) {
        ProfileLine line = g_array_index(all, ProfileLine, i);
        if (!line.cycles || (i >= MOST_LINES && !line.is_uncoalesced))
            continue;
        line.text = source_text(&line);
        line.share = (double)line.cycles / (double)total;
        g_array_append_val(profile->lines, line);
    }
}
