#include "cli/watching.h"

#include "cli/command.h"

bool watching_read_cycle(const char *flag, const char *text, Cycle *cycle, GError **error) {
    if (!text)
        return true;
    g_autoptr(GString) digits = g_string_new(text);
    if (g_regex_match_simple("^[0-9]{1,3}(,[0-9]{3})+$", text, G_REGEX_RAW, 0))
        g_string_replace(digits, ",", "", 0);
    Parameter parameter = {flag, PARAMETER_INTEGER, .preset = "0", .maximum = (double)CYCLE_LIMIT};
    Value value = {0};
    if (!command_read_flag(&parameter, digits->str, &value, error))
        return false;
    *cycle = value.integer;
    return true;
}
