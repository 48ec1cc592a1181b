#include "cli/command.h"

#include "study/experiment/figures_json.h"

#include <stdio.h>

// People write -j8, as for make, which GLib does not read.
static void split_job_counts(char ***arguments) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = *arguments; *word; word++)
        if (g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2]))
            g_strv_builder_add_many(words, "-j", *word + 2, NULL);
        else
            g_strv_builder_add(words, *word);
    g_strfreev(*arguments);
    *arguments = g_strv_builder_end(words);
}

bool command_parse(const Command *command, const GOptionEntry *entries, char ***arguments,
                   GError **error) {
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autofree char *program = g_strconcat("tilesim ", command->name, NULL);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    split_job_counts(arguments);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, arguments, &problem))
        return error_set(error, STATUS_BAD_INPUT, "%s: %s (see %s --help)", program,
                         problem->message, program);
    int operands = (int)g_strv_length(*arguments) - 1;
    if (operands < command->least_operands || operands > command->most_operands)
        return error_set(error, STATUS_BAD_INPUT, "%s: too %s operands (usage: %s %s)", program,
                         operands < command->least_operands ? "few" : "many", program,
                         command->operands);
    return true;
}

bool command_read_flag(const Parameter *parameter, const char *text, Value *value, GError **error) {
    Node node = {.kind = NODE_SCALAR, .text = (char *)text, .mark = {.source = g_get_prgname()}};
    if (text && !parameter_parse(parameter, &node, "", value, error))
        return false;
    if (text && value->note)
        fprintf(stderr, "%s\n", value->note);
    value->node = NULL;
    return true;
}

void command_print_json(json_t *json) {
    json_dumpf(json, stdout, REPORT_JSON_FLAGS);
    json_decref(json);
    putchar('\n');
}

void command_print_notes(const GPtrArray *notes, const char *lead) {
    for (guint i = 0; i < notes->len; i++)
        fprintf(stderr, "%s%s\n", lead, (char *)notes->pdata[i]);
}
