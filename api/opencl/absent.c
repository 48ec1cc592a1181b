#include "api/opencl/absent.h"

#include "api/opencl/api_call.h"

#include <stddef.h>

// Each argument of these calls takes one register or one slot of the stack, whatever its type. So
// one function serves all the calls that return the same, and have their status in the same place.
typedef void *Slot;

static cl_int refuse(void) {
    return CL_INVALID_OPERATION;
}

static cl_int refuse_image(void) {
    return CL_INVALID_MEM_OBJECT;
}

static cl_int refuse_sampler(void) {
    return CL_INVALID_SAMPLER;
}

static void *give_nothing(void) {
    return NULL;
}

// MAKER(3, UNUSED(a), UNUSED(b)) refuses to make an object, through its third argument.
#define UNUSED(name) G_GNUC_UNUSED Slot name
#define MAKER(arguments, ...)                                                                      \
    static void *refuse_##arguments(__VA_ARGS__, cl_int *status) {                                 \
        return refused(status, CL_INVALID_OPERATION);                                              \
    }
#define FOUR(prefix) UNUSED(prefix##1), UNUSED(prefix##2), UNUSED(prefix##3), UNUSED(prefix##4)

MAKER(2, UNUSED(a))
MAKER(3, UNUSED(a), UNUSED(b))
MAKER(4, UNUSED(a), UNUSED(b), UNUSED(c))
MAKER(5, FOUR(a))
MAKER(6, FOUR(a), UNUSED(b))
MAKER(7, FOUR(a), UNUSED(b), UNUSED(c))
MAKER(8, FOUR(a), UNUSED(b), UNUSED(c), UNUSED(d))
MAKER(10, FOUR(a), FOUR(b), UNUSED(c))
MAKER(12, FOUR(a), FOUR(b), UNUSED(c), UNUSED(d), UNUSED(e))

static cl_int list_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                 cl_uint room, cl_image_format *formats, cl_uint *count) {
    QUIET_API_CALL;
    (void)flags;
    if (!handle_is(context, KIND_CONTEXT))
        return CL_INVALID_CONTEXT;
    if ((formats && !room) || type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_INVALID_VALUE;
    if (count)
        *count = 0;
    return CL_SUCCESS;
}

#define CALL(name, function)                                                                       \
    { offsetof(cl_icd_dispatch, name), (void *)(function) }

static const struct {
    size_t offset;
    void *function;
} refusals[] = {
    CALL(clCreateImage, refuse_6),
    CALL(clCreateImage2D, refuse_8),
    CALL(clCreateImage3D, refuse_10),
    CALL(clCreateImageWithProperties, refuse_7),
    CALL(clEnqueueMapImage, refuse_12),
    CALL(clGetImageInfo, refuse_image),
    CALL(clCreateSampler, refuse_5),
    CALL(clCreateSamplerWithProperties, refuse_3),
    CALL(clRetainSampler, refuse_sampler),
    CALL(clReleaseSampler, refuse_sampler),
    CALL(clGetSamplerInfo, refuse_sampler),
    CALL(clCreateFromGLBuffer, refuse_4),
    CALL(clCreateFromGLRenderbuffer, refuse_4),
    CALL(clCreateFromGLTexture, refuse_6),
    CALL(clCreateFromGLTexture2D, refuse_6),
    CALL(clCreateFromGLTexture3D, refuse_6),
    CALL(clCreateEventFromGLsyncKHR, refuse_3),
    CALL(clCreateFromEGLImageKHR, refuse_6),
    CALL(clCreateEventFromEGLSyncKHR, refuse_4),
    CALL(clCreatePipe, refuse_6),
    CALL(clCloneKernel, refuse_2),
    CALL(clCreateProgramWithIL, refuse_4),
    CALL(clCreateBufferWithProperties, refuse_6),
    CALL(clSVMAlloc, give_nothing),
};

// All the others return a status.
void absent_fill(cl_icd_dispatch *table) {
    void *other = (void *)refuse;
    for (size_t offset = 0; offset < sizeof *table; offset += sizeof other)
        memcpy((char *)table + offset, &other, sizeof other);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        memcpy((char *)table + refusals[i].offset, &refusals[i].function, sizeof other);
    table->clGetSupportedImageFormats = list_image_formats;
}
