// MATLAB's .mat, of versions 4 to 7.3. An array has the shape that MATLAB's size() gives, but a row
// or a column is a vector. A struct's field is named as in MATLAB: radar.samples.
#include "sim/data/formats/container.h"
#include "sim/data/formats/containers/mat_damage.h"
#include "sim/host_memory.h"

#include <limits.h>
#include <matio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mat_t, Mat_Close)

// matio reports most damage only to its log, and carries on.
static _Thread_local char complaint[200];

static void keep_complaint(int level, char *message) {
    if (!*complaint && (level == MATIO_LOG_LEVEL_ERROR || level == (MATIO_LOG_LEVEL_CRITICAL)))
        g_strlcpy(complaint, message, sizeof complaint);
}

static bool refuse(GError **error) {
    return error_set(error, STATUS_BAD_INPUT, "cannot read it as a MAT-file: %s",
                     *complaint ? g_strdelimit(complaint, "\n", ' ') : "it is damaged, or is none");
}

// Its bytes are 0 if the array holds anything but numbers.
static NumberType type_of(const matvar_t *array) {
    static const NumberType types[] = {
        [MAT_C_DOUBLE] = {'f', 8}, [MAT_C_SINGLE] = {'f', 4}, [MAT_C_INT8] = {'i', 1},
        [MAT_C_UINT8] = {'u', 1},  [MAT_C_INT16] = {'i', 2},  [MAT_C_UINT16] = {'u', 2},
        [MAT_C_INT32] = {'i', 4},  [MAT_C_UINT32] = {'u', 4}, [MAT_C_INT64] = {'i', 8},
        [MAT_C_UINT64] = {'u', 8},
    };
    return array->class_type < G_N_ELEMENTS(types) ? types[array->class_type] : (NumberType){0};
}

static bool is_one_struct(const matvar_t *variable) {
    return variable->class_type == MAT_C_STRUCT && variable->rank == 2 && variable->dims[0] == 1 &&
           variable->dims[1] == 1;
}

typedef struct {
    matvar_t *array;
    guint variable; // the index of the one that it is, or is a field of
} Choice;

static void add_arrays(matvar_t *variable, const char *name, guint index, GArray *arrays,
                       GPtrArray *names) {
    if (!variable || !name || !*name || !variable->dims)
        return;
    if (type_of(variable).bytes) {
        g_array_append_vals(arrays, &(Choice){variable, index}, 1);
        g_ptr_array_add(names, g_strdup(name));
    }
    for (unsigned i = 0; is_one_struct(variable) && i < Mat_VarGetNumberOfFields(variable); i++) {
        g_autofree char *inner =
            g_strconcat(name, ".", Mat_VarGetStructFieldnames(variable)[i], NULL);
        add_arrays(Mat_VarGetStructFieldByIndex(variable, i, 0), inner, index, arrays, names);
    }
}

// A block of the array, which matio reads in column order.
typedef struct {
    Shape whole, block;
    int start[SHAPE_MAX_RANK];
} Slab;

// The smallest one that holds the elements from `first` to `last`, in row order.
static Slab slab_around(const Shape *whole, int64_t first, int64_t last) {
    Slab slab = {*whole, .block = *whole};
    int64_t step = shape_elements(whole);
    for (int axis = 0; axis < whole->rank; axis++) {
        step /= whole->sizes[axis];
        slab.start[axis] = (int)(first / step);
        slab.block.sizes[axis] = last / step - first / step + 1;
        if (slab.block.sizes[axis] > 1)
            break;
        first %= step;
        last %= step;
    }
    return slab;
}

// To a run in column order: whole in every axis but the last that has a length. Returns its start.
static int64_t widen_to_run(Slab *slab) {
    int last = slab->whole.rank - 1;
    while (last > 0 && slab->whole.sizes[last] == 1)
        last--;
    for (int axis = 0; axis < last; axis++) {
        slab->start[axis] = 0;
        slab->block.sizes[axis] = slab->whole.sizes[axis];
    }
    return shape_elements(&slab->whole) / slab->whole.sizes[last] * slab->start[last];
}

static void put_slab(Reading *reading, const Slab *slab, NumberType type,
                     const mat_complex_split_t *parts) {
    int words = slab->whole.is_complex ? 2 : 1;
    for (int64_t i = 0, count = shape_elements(&slab->block); i < count; i++) {
        int64_t element = 0, rest = i;
        for (int axis = 0; axis < slab->whole.rank; axis++) {
            element = element * slab->whole.sizes[axis] + slab->start[axis] +
                      rest % slab->block.sizes[axis];
            rest /= slab->block.sizes[axis];
        }
        reading_put(reading, element * words,
                    number_load((char *)parts->Re + i * type.bytes, type));
        if (slab->whole.is_complex)
            reading_put(reading, element * words + 1,
                        number_load((char *)parts->Im + i * type.bytes, type));
    }
}

static bool read_slab(Reading *reading, mat_t *file, matvar_t *array, Slab *slab, GError **error) {
    // matio's slabs of four axes or more are wrong, but for those that HDF5 reads.
    bool is_hdf5 = Mat_GetVersion(file) == MAT_FT_MAT73;
    if (!is_hdf5 && shape_elements(&slab->whole) > INT_MAX)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is larger than a MAT-file before version 7.3 can be");
    int first = is_hdf5 ? 0 : (int)widen_to_run(slab);
    int stride[SHAPE_MAX_RANK], edge[SHAPE_MAX_RANK];
    for (int axis = 0; axis < array->rank; axis++) {
        stride[axis] = 1;
        edge[axis] = (int)slab->block.sizes[axis];
    }
    NumberType type = type_of(array);
    g_autofree char *numbers =
        host_memory_take((size_t)shape_words(&slab->block), (size_t)type.bytes);
    if (!numbers)
        return error_set(error, STATUS_HOST_FAULT,
                         "the host has too little memory left to read it");
    mat_complex_split_t parts = {numbers, numbers + shape_elements(&slab->block) * type.bytes};
    void *into = array->isComplex ? &parts : (void *)numbers;
    int status = is_hdf5 ? Mat_VarReadData(file, array, into, slab->start, stride, edge)
                         : Mat_VarReadDataLinear(file, array, into, first, 1,
                                                 (int)shape_elements(&slab->block));
    if (status != 0 || *complaint)
        return refuse(error);
    put_slab(reading, slab, type, &parts);
    return true;
}

static bool expect_undamaged(Reading *reading, mat_t *file, guint variable, GError **error) {
    if (Mat_GetVersion(file) == MAT_FT_MAT4)
        return mat4_expect_undamaged(reading, variable, error);
    return Mat_GetVersion(file) != MAT_FT_MAT5 || mat5_expect_undamaged(reading, variable, error);
}

static bool read_array(Reading *reading, mat_t *file, Choice chosen, GError **error) {
    matvar_t *array = chosen.array;
    if (array->rank < 1 || array->rank > SHAPE_MAX_RANK)
        return error_set(error, STATUS_BAD_INPUT, "it has %d axes, and a tensor has 1 to %d",
                         array->rank, SHAPE_MAX_RANK);
    Shape whole = {array->rank, .is_complex = array->isComplex};
    for (int axis = 0; axis < whole.rank; axis++) {
        if (array->dims[axis] > INT_MAX)
            return error_set(error, STATUS_BAD_INPUT,
                             "its axis %d is past matio's limit of %d elements", axis, INT_MAX);
        whole.sizes[axis] = (int64_t)array->dims[axis];
    }
    StoredArray stored = {whole, .type = type_of(array)};
    if (whole.rank == 2 && (whole.sizes[0] == 1 || whole.sizes[1] == 1))
        stored.shape = (Shape){1, {shape_elements(&whole)}, whole.is_complex};
    if (!reading_select(reading, &stored, error) ||
        !expect_undamaged(reading, file, chosen.variable, error))
        return false;
    int words = whole.is_complex ? 2 : 1;
    Slab slab = slab_around(&whole, reading->first_word / words, (reading->end_word - 1) / words);
    return read_slab(reading, file, array, &slab, error);
}

// matio cannot read the name of a class as Python's libraries write it. HDF5 converts any numbers.
static void take_as_double(matvar_t *variable) {
    variable->class_type = MAT_C_DOUBLE;
    variable->data_type = MAT_T_DOUBLE;
    variable->data_size = sizeof(double);
}

static bool read_mat(Reading *reading, GError **error) {
    *complaint = '\0';
    Mat_LogInitFunc("tilesim", keep_complaint);
    g_autofree char *path = reading_stream_path(reading);
    g_autoptr(mat_t) file = Mat_Open(path, MAT_ACC_RDONLY);
    // What matio says here names the stream's path, and not the user's.
    if (!file)
        return error_set(
            error, STATUS_BAD_INPUT,
            "it is damaged, or is no MAT-file of version 4 to 7.3 (`save -v7` writes one)");
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func((GDestroyNotify)Mat_VarFree);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) arrays = g_array_new(false, false, sizeof(Choice));
    for (matvar_t *variable; (variable = Mat_VarReadNextInfo(file));) {
        if (Mat_GetVersion(file) == MAT_FT_MAT73 && variable->class_type == MAT_C_EMPTY)
            take_as_double(variable);
        add_arrays(variable, variable->name, variables->len, arrays, names);
        g_ptr_array_add(variables, variable);
    }
    if (*complaint && !names->len)
        return refuse(error);
    int index = reading_choose_array(reading, names, error);
    if (index < 0)
        return false;
    *complaint = '\0';
    return read_array(reading, file, g_array_index(arrays, Choice, index), error);
}

CONTAINER_MODULE(read_mat);
