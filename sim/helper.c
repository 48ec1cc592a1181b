#include "sim/helper.h"

#include <glib.h>

char *helper_path(const char *name) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    return g_file_test(beside, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&beside)
               : g_build_filename(folder, "..", "lib", "tilesim", name, NULL);
}
