// The last three arguments of every clGet...Info, and the answer that goes there.
#pragma once

#include "api/opencl/handle.h"

#include <string.h>

typedef struct {
    size_t room;
    void *value;   // may be NULL,
    size_t *bytes; // and so may this
} Query;

static inline cl_int answer_bytes(Query query, const void *data, size_t bytes) {
    if (query.value && query.room < bytes)
        return CL_INVALID_VALUE;
    if (query.value && bytes)
        memcpy(query.value, data, bytes);
    if (query.bytes)
        *query.bytes = bytes;
    return CL_SUCCESS;
}

// NULL is empty.
static inline cl_int answer_text(Query query, const char *text) {
    return answer_bytes(query, text ? text : "", text ? strlen(text) + 1 : 1);
}

static inline cl_int answer_array(Query query, GArray *items) {
    return answer_bytes(query, items->data, (size_t)items->len * g_array_get_element_size(items));
}

static inline cl_int answer_pointers(Query query, const GPtrArray *items) {
    return answer_bytes(query, items->pdata, items->len * sizeof(void *));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ANSWER(query, type, value) answer_bytes(query, &(type){(type)(value)}, sizeof(type))
