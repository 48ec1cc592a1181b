// A parameter's type, unit, range, default and help: the one source for checking and for docs.
#pragma once

#include "sim/config/node.h"
#include "sim/config/quantity.h"

#include <stdint.h>

typedef enum {
    PARAMETER_INTEGER,
    PARAMETER_REAL,
    PARAMETER_BOOLEAN,
    PARAMETER_CHOICE,
    PARAMETER_BYTES,   // an integer that may be written as 4 MiB
    PARAMETER_SECONDS, // a real number that is written as 1 ms
    PARAMETER_TEXT,
    PARAMETER_TREE, // any YAML, which its user checks
    PARAMETER_LIST, // of whole numbers, each within the range
} ParameterType;

enum { PARAMETER_MAX_ITEMS = 8 };

typedef struct {
    int count;
    int64_t items[PARAMETER_MAX_ITEMS];
} ValueList;

typedef struct {
    const char *name; // may be dotted
    ParameterType type;
    const char *help;
    // Of a bare number. If quantity.h knows it ("MHz", "bytes/s"), any unit of its kind will do.
    const char *unit;
    const char *preset;  // the default, as it would be written; NULL if it is chosen for each run
    const char *follows; // the parameter whose value is the default
    const char *choices; // "mesh, torus"
    const char *style;   // the only mapping style that it belongs to
    double minimum, maximum; // a maximum of 0 means PARAMETER_LIMIT
    size_t offset;           // of its field, in tables that fill a struct
    // For one in cycles or bytes a cycle that may be given as a time or a rate: its clock's name.
    const char *clock;
} Parameter;

#define PARAMETER_LIMIT 1099511627776.0 // 2^40

typedef struct {
    bool known;       // false until it is given, or chosen; `auto` leaves it false
    int64_t integer;  // also a boolean, or the index of a choice
    double real;      // set for every number
    const char *text; // interned: a text, or the choice as the table spells it
    const Node *node; // where the user gave it, or NULL
    const char *note; // interned, with its place: how a doubtful unit was read; or NULL
    // The time or rate that it was given as in place of cycles, or else DIMENSION_NONE.
    Quantity physical;
    ValueList list;
} Value;

static inline bool value_is_physical(const Value *value) {
    return value->physical.unit.dimension != DIMENSION_NONE;
}

bool parameter_parse(const Parameter *parameter, const Node *node, const char *prefix, Value *value,
                     GError **error);
// Gives a value that was written as a time or a rate its number at this clock.
bool parameter_apply_clock(const Parameter *parameter, const char *prefix, double hertz,
                           Value *value, GError **error);
// That of its values. It has DIMENSION_NONE for a count.
QuantityUnit parameter_unit(const Parameter *parameter);
// The time or rate that it may also be given as, or DIMENSION_NONE.
Dimension parameter_physical_dimension(const Parameter *parameter);
double parameter_maximum(const Parameter *parameter);
json_t *parameter_value_to_json(const Parameter *parameter, const Value *value);
// The table's row: name, type, unit, range, choices, default and help.
json_t *parameter_to_json(const Parameter *parameter);

// For a map whose keys are read one by one. Tables end with {0}.
// Refuses a key that is in neither table, of which `more` may be NULL.
bool parameters_expect(const Parameter *table, const Parameter *more, const Node *map,
                       const char *what, GError **error);
// The value of the table's key of that name. If the map lacks it, that is its default.
bool parameters_read(const Parameter *table, const char *name, const Node *map, Value *value,
                     GError **error);
