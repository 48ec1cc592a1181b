#include "models/machine/matrix_unit.h"

#include <glib.h>

int64_t matrix_unit_rate(const MatrixUnitSpec *unit, NumberType type) {
    const struct {
        NumberType type;
        int64_t rate;
    } rates[] = {
        {NUMBER_FLOAT32, unit->float32},   {NUMBER_FLOAT16, unit->float16},
        {NUMBER_BFLOAT16, unit->bfloat16}, {{'i', 4}, unit->int32},
        {{'i', 2}, unit->int16},           {{'i', 1}, unit->int8},
        {NUMBER_BYTE, unit->uint8},        {NUMBER_BFP8, unit->bfp8},
        {NUMBER_BFP4, unit->bfp4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        if (number_types_match(rates[i].type, type))
            return rates[i].rate;
    return 0;
}

int64_t matrix_unit_depth(const MatrixUnitSpec *unit, NumberType type) {
    if (unit->depth)
        return unit->depth;
    return MAX(matrix_unit_rate(unit, type) / (unit->rows * unit->columns), 1);
}
