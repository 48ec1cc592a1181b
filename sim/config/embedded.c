#include "sim/config/embedded.h"

#include "sim/config/yaml.h"

#include <string.h>

typedef struct {
    const char *folder, *name;
    const unsigned char *text;
} EmbeddedFile;

static const EmbeddedFile files[] = {
#include "generated/embedded_files.h"
};

GStrv embedded_names(const char *folder) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (strcmp(files[i].folder, folder) == 0)
            g_strv_builder_add(names, files[i].name);
    return g_strv_builder_end(names);
}

Node *embedded_read(const char *folder, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (strcmp(files[i].folder, folder) == 0 && names_match(files[i].name, name)) {
            g_autofree char *source = g_strdup_printf("configs/%s/%s.yaml", folder, files[i].name);
            const char *text = (const char *)files[i].text;
            return yaml_read_text(text, strlen(text), (Mark){g_intern_string(source), NULL, 1, 1},
                                  NULL);
        }
    }
    return NULL;
}
