#include "models/plan/check_list.h"

#include <inttypes.h>

// A list's comparisons are not among those of the kernel's own check.
static void expect_same(ts_plan *plan, const char *place, int64_t actual, int64_t expected) {
    ts_expect_named(plan, (double)actual, (double)expected, 0, "%s", place);
    plan->compared_with_files++;
}

// The cell that a row stands for, or -1 if there is no such row or cell.
static int64_t cell_in_row(const Argument *list, int64_t row, const Shape *shape) {
    int64_t cell = row < list->shape.sizes[0] ? 0 : -1;
    for (int axis = 0; cell >= 0 && axis < shape->rank; axis++) {
        int64_t index = (int64_t)buffer_load(list->buffer, row * shape->rank + axis);
        cell = index >= 0 && index < shape->sizes[axis] ? cell * shape->sizes[axis] + index : -1;
    }
    return cell;
}

void plan_check_list(ts_plan *plan, const Argument *list) {
    const Argument *cells = arguments_find(plan, list->spec->list_of);
    int64_t ones = 0, misplaced = 0;
    for (int64_t cell = 0, count = shape_elements(&cells->shape); cell < count; cell++)
        if (buffer_load(cells->buffer, cell) != 0)
            misplaced += cell_in_row(list, ones++, &cells->shape) != cell;
    g_autofree char *wrong = g_strdup_printf("the number of wrong rows in %s", list->spec->name);
    expect_same(plan, wrong, misplaced + MAX(list->shape.sizes[0] - ones, 0), 0);
}

// As "[0, 700, 9]".
static char *row_text(const Tensor *rows, int64_t row, int width) {
    Shape index = {.rank = width};
    for (int axis = 0; axis < width; axis++)
        index.sizes[axis] = (int64_t)CLAMP(tensor_number(rows, row * width + axis), -1, INT32_MAX);
    return shape_text(&index);
}

// Both lists are in order, so where they first differ, the earlier index is the odd one.
static char *first_difference(const Tensor *found, const Tensor *expected, int width) {
    int64_t found_words = shape_words(&found->shape), word = 0;
    int64_t shared = MIN(found_words, shape_words(&expected->shape));
    while (word < shared && tensor_number(found, word) == tensor_number(expected, word))
        word++;
    bool is_extra = word < shared ? tensor_number(found, word) < tensor_number(expected, word)
                                  : found_words > shared;
    g_autofree char *index = row_text(is_extra ? found : expected, word / width, width);
    return g_strdup_printf("%s %s", is_extra ? "has the unexpected" : "lacks", index);
}

bool plan_expect_rows(ts_plan *plan, const Argument *list, const Tensor *expected) {
    int width = (int)list->shape.sizes[1];
    int64_t rows = list->shape.sizes[0], expected_rows = shape_words(&expected->shape) / width;
    g_autoptr(Tensor) found = rows == expected_rows ? NULL : argument_read(list, NULL);
    g_autofree char *odd = found ? first_difference(found, expected, width) : NULL;
    g_autofree char *place = g_strdup_printf("the number of rows in %s%s%s", list->spec->name,
                                             odd ? ", which " : "", odd ? odd : "");
    expect_same(plan, place, rows, expected_rows);
    return rows == expected_rows;
}
