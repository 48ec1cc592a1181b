// Buffers, programs, kernels and Kalray's extensions: their values, and their error codes.
#include "tests/api/host.h"

#include <sys/wait.h>
#include <unistd.h>

static cl_mem part_of(cl_mem buffer, cl_mem_flags flags, size_t origin, size_t bytes,
                      cl_int *status) {
    return clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, bytes}, status);
}

START_TEST(sub_buffers_fills_copies_and_maps_share_their_values) {
    open_host(NULL);
    cl_mem whole = counting_buffer(128), part = part_of(whole, 0, 128, 128, NULL);
    launch(host.queue, scaling(part, part, -1), 32, NULL);
    assert_ok(clEnqueueFillBuffer(host.queue, part, (int[]){7, 8}, 8, 8, 24, 0, NULL, NULL));
    assert_ok(clEnqueueCopyBuffer(host.queue, part, whole, 0, 400, 40, 0, NULL, NULL));
    int *mapped = clEnqueueMapBuffer(host.queue, whole, true, CL_MAP_READ | CL_MAP_WRITE, 396, 48,
                                     0, NULL, NULL, NULL);
    const int expected[] = {99, -32, -33, 7, 8, 7, 8, 7, 8, -40, -41, 110};
    ck_assert_mem_eq(mapped, expected, sizeof expected);
    mapped[0] = 1234;
    assert_ok(clEnqueueUnmapMemObject(host.queue, whole, mapped, 0, NULL, NULL));
    assert_code(clEnqueueUnmapMemObject(host.queue, whole, mapped, 0, NULL, NULL),
                CL_INVALID_VALUE);
    ck_assert_int_eq(int_at(whole, 99), 1234);
    ck_assert_int_eq(int_at(whole, 64), 64);
}
END_TEST

// The buffer is 4 x 4 x 4 ints.
START_TEST(rectangles_move_the_right_elements) {
    open_host(NULL);
    cl_mem cube = counting_buffer(64);
    const size_t zero[3] = {0}, inside[] = {4, 1, 2}, beside[] = {8, 0, 0}, block[] = {8, 2, 2};
    int read[8];
    assert_ok(clEnqueueReadBufferRect(host.queue, cube, true, inside, zero, block, 16, 64, 0, 0,
                                      read, 0, NULL, NULL));
    ck_assert_mem_eq(read, ((int[]){37, 38, 41, 42, 53, 54, 57, 58}), sizeof read);
    assert_ok(clEnqueueWriteBufferRect(host.queue, cube, true, zero, zero, block, 16, 64, 0, 0,
                                       read, 0, NULL, NULL));
    // These two interleave, but share no byte.
    assert_ok(clEnqueueCopyBufferRect(host.queue, cube, cube, zero, beside, block, 16, 64, 16, 64,
                                      0, NULL, NULL));
    ck_assert_int_eq(int_at(cube, 23), 58);
    ck_assert_int_eq(int_at(cube, 24), 24);
    assert_code(clEnqueueCopyBufferRect(host.queue, cube, cube, zero, (size_t[]){4, 1, 0}, block,
                                        16, 64, 16, 64, 0, NULL, NULL),
                CL_MEM_COPY_OVERLAP);
    assert_code(clEnqueueReadBufferRect(host.queue, cube, true, (size_t[]){0, 0, SIZE_MAX / 64 + 1},
                                        zero, block, 16, 64, 0, 0, read, 0, NULL, NULL),
                CL_INVALID_VALUE);
}
END_TEST

#define assert_refuses(creation, code)                                                             \
    do {                                                                                           \
        cl_int status = CL_SUCCESS;                                                                \
        ck_assert_ptr_null(creation);                                                              \
        assert_code(status, code);                                                                 \
    } while (0)

START_TEST(buffers_and_their_commands_are_checked) {
    open_host("{base: coolidge, ddr: {bytes: 1 MiB}}");
    cl_context context = host.context;
    int values[4];
    assert_refuses(clCreateBuffer(context, 0, 0, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refuses(clCreateBuffer(context, 0, 1 << 20, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refuses(clCreateBuffer(context, 0, 4, values, &status), CL_INVALID_HOST_PTR);
    assert_refuses(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &status),
                   CL_INVALID_VALUE);
    cl_mem half = buffer_of(1 << 17);
    cl_mem hidden =
        clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY, 256, NULL, NULL);
    assert_refuses(clCreateBuffer(context, 0, 1 << 19, NULL, &status),
                   CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_refuses(part_of(half, 0, 4, 4, &status), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_refuses(part_of(half, 0, 128, SIZE_MAX, &status), CL_INVALID_VALUE);
    assert_refuses(part_of(hidden, CL_MEM_READ_WRITE, 0, 4, &status), CL_INVALID_VALUE);

    cl_command_queue queue = host.queue;
    assert_code(clEnqueueReadBuffer(queue, hidden, true, 0, 4, values, 0, NULL, NULL),
                CL_INVALID_OPERATION);
    assert_code(clEnqueueReadBuffer(queue, half, true, SIZE_MAX, 4, values, 0, NULL, NULL),
                CL_INVALID_VALUE);
    assert_code(clEnqueueReadBuffer(queue, half, true, 0, 4, values, 1, NULL, NULL),
                CL_INVALID_EVENT_WAIT_LIST);
    assert_code(clEnqueueCopyBuffer(queue, half, half, 0, 4, 8, 0, NULL, NULL),
                CL_MEM_COPY_OVERLAP);
    assert_code(clEnqueueFillBuffer(queue, half, values, 3, 0, 6, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_code(clEnqueueReadBuffer(queue, (cl_mem)queue, true, 0, 4, values, 0, NULL, NULL),
                CL_INVALID_MEM_OBJECT);

    // Its room comes back when the command that holds it has ended.
    assert_ok(clEnqueueFillBuffer(queue, half, values, 4, 0, 4, 0, NULL, NULL));
    assert_ok(clReleaseMemObject(half));
    buffer_of(1 << 17);
    assert_code(clRetainMemObject(half), CL_INVALID_MEM_OBJECT);
}
END_TEST

START_TEST(what_the_device_lacks_is_refused) {
    open_host(NULL);
    cl_uint number;
    assert_code(clGetDeviceInfo(host.device, 0x7777, sizeof number, &number, NULL),
                CL_INVALID_VALUE);
    assert_code(clGetDeviceInfo(host.device, CL_DEVICE_NAME, 2, &number, NULL), CL_INVALID_VALUE);
    assert_code(clGetDeviceIDs(host.platform, CL_DEVICE_TYPE_GPU, 0, NULL, &number),
                CL_DEVICE_NOT_FOUND);
    assert_refuses(
        clCreateSampler(host.context, false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status),
        CL_INVALID_OPERATION);
    assert_refuses(clCreateImage(host.context, 0, NULL, NULL, NULL, &status), CL_INVALID_OPERATION);
    assert_refuses(clCreateImage3D(host.context, 0, NULL, 2, 2, 2, 0, 0, NULL, &status),
                   CL_INVALID_OPERATION);
    const cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 3, 0, 0};
    assert_code(clCreateSubDevices(host.device, too_many, 0, NULL, &number),
                CL_INVALID_DEVICE_PARTITION_COUNT);
}
END_TEST

static cl_int try_launch(cl_kernel kernel, size_t items, size_t group) {
    return clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
}

START_TEST(arguments_of_every_kind_arrive) {
    open_host(NULL);
    struct {
        char tag;
        double weight;
    } pair = {3, 2.5};
    cl_int3 three = {{10, 0, 5}};
    cl_mem out = buffer_of(5);
    cl_kernel kernel = kernel_named("inspect");
    set_argument(kernel, 0, cl_mem, out);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL));
    set_argument(kernel, 2, cl_mem, out);
    assert_code(clSetKernelArg(kernel, 3, 12, &three), CL_INVALID_ARG_SIZE);
    assert_ok(clSetKernelArg(kernel, 3, sizeof three, &three));
    assert_code(try_launch(kernel, 1, 1), CL_INVALID_KERNEL_ARGS);
    assert_contains(host.message, "'pair', has not been set");
    assert_ok(clSetKernelArg(kernel, 4, sizeof pair, &pair));
    assert_code(clSetKernelArg(kernel, 5, sizeof pair, &pair), CL_INVALID_ARG_INDEX);
    assert_code(try_launch(kernel, 2, 2), CL_INVALID_WORK_GROUP_SIZE);

    // The launch keeps the values that the arguments had.
    cl_event gate = clCreateUserEvent(host.context, NULL);
    size_t one = 1, offset = 9;
    assert_ok(clEnqueueNDRangeKernel(host.queue, kernel, 1, &offset, &one, &one, 1, &gate, NULL));
    assert_ok(clSetKernelArg(kernel, 3, sizeof three, &(cl_int3){{0}}));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    const int expected[] = {1, 1, 15, 7, 9};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_int_eq(int_at(out, i), expected[i]);

    cl_kernel_arg_type_qualifier qualifiers;
    char text[40];
    assert_ok(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                 &qualifiers, NULL));
    ck_assert_uint_eq(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    ck_assert_str_eq(text, "reqd_work_group_size(1,1,1)");
}
END_TEST

static const char *log_of(cl_program program) {
    static char log[4000];
    assert_ok(
        clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

static const struct {
    const char *source, *options;
    cl_int code;
    const char *logged;
} builds[] = {
    {"\nkernel void f() { x = 1; }", "", CL_BUILD_PROGRAM_FAILURE, "program.cl:2:19: error"},
    {"int g(int); kernel void f(global int *x) { *x = g(1); }", "", CL_BUILD_PROGRAM_FAILURE,
     "'g'"},
    {"", "--fast", CL_INVALID_BUILD_OPTIONS, "'--fast'"},
    {"", "-cl-fast", CL_INVALID_BUILD_OPTIONS, "'-cl-fast'"},
    {"#warning mind the gap", "", CL_SUCCESS, "mind the gap"},
};

START_TEST(a_build_has_its_code_and_its_log) {
    open_host(NULL);
    cl_program program = program_of(builds[_i].source);
    assert_code(clBuildProgram(program, 0, NULL, builds[_i].options, NULL, NULL), builds[_i].code);
    assert_contains(log_of(program), builds[_i].logged);
    assert_refuses(clCreateKernel(program, "f", &status),
                   builds[_i].code ? CL_INVALID_PROGRAM_EXECUTABLE : CL_INVALID_KERNEL_NAME);
}
END_TEST

static cl_int build_of(const char *source) {
    return clBuildProgram(program_of(source), 0, NULL, NULL, NULL, NULL);
}

START_TEST(it_builds_whatever_the_program_does_with_children) {
    open_host(NULL);
    assert_ok(build_of("kernel void before() {}"));
    pid_t child = fork();
    if (!child) {
        signal(SIGCHLD, SIG_IGN);
        _exit(build_of("kernel void after() {}") != CL_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(memory_that_is_lent_for_reading_is_not_written) {
    static const int constants[16] = {1};
    open_host(NULL);
    cl_mem lent = clCreateBuffer(host.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                 sizeof constants, (void *)constants, NULL);
    cl_event run = launch(host.queue, scaling(lent, lent, 2), 16, NULL);
    assert_code(clWaitForEvents(1, &run), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_contains(host.message, "kernels.cl:4");
    ck_assert_int_eq(int_at(lent, 0), 1);
}
END_TEST

START_TEST(private_memory_limits_a_work_group) {
    open_host(NULL);
    cl_program program = program_of("kernel void f(global int *x) { int own[100000];"
                                    " own[x[0]] = 7; x[1 + get_global_id(0)] = own[x[12]]; }");
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "f", NULL);
    cl_mem values = buffer_of(13);
    set_argument(kernel, 0, cl_mem, values);
    size_t items;
    assert_ok(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof items,
                                       &items, NULL));
    ck_assert_uint_eq(items, (4 << 20) / 400000);
    assert_code(try_launch(kernel, 11, 11), CL_INVALID_WORK_GROUP_SIZE);
    assert_ok(try_launch(kernel, 10, 10));
    ck_assert_int_eq(int_at(values, 10), 7);
}
END_TEST

static cl_program from_binary_of(cl_program program, size_t lost_bytes, cl_int *status) {
    size_t bytes;
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    g_autofree unsigned char *binary = g_malloc(bytes);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    bytes -= lost_bytes;
    return clCreateProgramWithBinary(host.context, 1, &host.device, &bytes,
                                     (const unsigned char **)&binary, NULL, status);
}

START_TEST(programs_are_compiled_linked_and_stored) {
    open_host(NULL);
    cl_program header = program_of("int twice(int);");
    const char *name = "sub/twice.h";
    cl_program caller = program_of("#include <sub/twice.h>\n"
                                   "kernel void f(global int *x) { *x = twice(N); }");
    cl_program callee = program_of("int twice(int x) { return 2 * x; }");
    assert_ok(clCompileProgram(caller, 0, NULL, "-D N=21", 1, &header, &name, NULL, NULL));
    assert_ok(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_int code;
    cl_program twice_over =
        clLinkProgram(host.context, 0, NULL, "", 2, (cl_program[]){callee, callee}, 0, 0, &code);
    assert_code(code, CL_LINK_PROGRAM_FAILURE);
    assert_contains(log_of(twice_over), "twice");

    cl_program library =
        clLinkProgram(host.context, 0, NULL, "-create-library", 1, &callee, NULL, NULL, NULL);
    cl_program parts[] = {caller, from_binary_of(library, 0, NULL)};
    cl_program linked = clLinkProgram(host.context, 0, NULL, "", 2, parts, NULL, NULL, &code);
    assert_ok(code);
    assert_refuses(from_binary_of(linked, 1, &status), CL_INVALID_BINARY);
    cl_program loaded = from_binary_of(linked, 0, NULL);
    assert_ok(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(loaded, "f", NULL);
    cl_mem result = buffer_of(1);
    set_argument(kernel, 0, cl_mem, result);
    assert_ok(clEnqueueTask(host.queue, kernel, 0, NULL, NULL));
    assert_code(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_code(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
                CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    // The launch needs neither.
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseProgram(loaded));
    ck_assert_int_eq(int_at(result, 0), 42);
}
END_TEST

static cl_kernel reversing(cl_mem values, size_t local_bytes) {
    cl_kernel kernel = kernel_named("reverse");
    set_argument(kernel, 0, cl_mem, values);
    assert_ok(clSetKernelArg(kernel, 1, local_bytes, NULL));
    return kernel;
}

START_TEST(linearized_mode_takes_large_groups) {
    if (_i)
        g_setenv("POCL_MPPA_EXTRA_EXEC_MODE", "LW", true);
    open_host(NULL);
    cl_mem values = counting_buffer(512);
    cl_kernel kernel = reversing(values, 256 * sizeof(int));
    if (!_i) {
        assert_code(try_launch(kernel, 512, 256), CL_INVALID_WORK_GROUP_SIZE);
        assert_contains(host.message, "POCL_MPPA_EXTRA_EXEC_MODE=LW");
        assert_ok(EXTENSION(clSetExecutionModeTILESIM)(host.device,
                                                       CL_EXECUTION_MODE_LINEARIZED_TILESIM));
    }
    assert_ok(try_launch(kernel, 512, 256));
    ck_assert_int_eq(int_at(values, 0), 255);
    ck_assert_int_eq(int_at(values, 500), 267);
}
END_TEST

static cl_ulong local_bytes_of(cl_device_id device) {
    cl_ulong bytes;
    assert_ok(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    return bytes;
}

START_TEST(local_memory_can_take_the_room_of_the_l2) {
    enum { MEBIBYTE = 1 << 20 };
    open_host(NULL);
    cl_device_id parts[2];
    split_device(parts);
    cl_mem values = counting_buffer(16);
    cl_kernel kernel = reversing(values, 4 * MEBIBYTE);
    assert_code(try_launch(kernel, 16, 16), CL_OUT_OF_RESOURCES);
    assert_code(EXTENSION(clSetLocalMemSizeTILESIM)(host.device, 5 * MEBIBYTE), CL_INVALID_VALUE);
    assert_ok(EXTENSION(clSetLocalMemSizeTILESIM)(host.device, 4 * MEBIBYTE));
    ck_assert_uint_eq(local_bytes_of(host.device), 4 * MEBIBYTE);
    ck_assert_uint_eq(local_bytes_of(parts[0]), 3 * MEBIBYTE);
    assert_ok(try_launch(kernel, 16, 16));
    ck_assert_int_eq(int_at(values, 0), 15);
}
END_TEST

static const char ONE_CLUSTER[] = "{base: coolidge, clusters: 1, work_group_cycles: 0}";

START_TEST(a_buffer_in_a_scratchpad_is_nearer_and_takes_its_room) {
    enum { COUNT = 4096 };
    open_host(ONE_CLUSTER);
    cl_ulong before = local_bytes_of(host.device);
    cl_mem far = counting_buffer(COUNT);
    cl_event in_ddr = launch(host.queue, scaling(far, far, 2), COUNT, NULL);
    cl_mem near = EXTENSION(clCreateScratchpadBufferTILESIM)(host.context, host.device, 0, 0,
                                                             COUNT * sizeof(int), NULL, NULL);
    ck_assert_uint_eq(local_bytes_of(host.device), before - COUNT * sizeof(int));
    assert_ok(clEnqueueCopyBuffer(host.queue, far, near, 0, 0, COUNT * sizeof(int), 0, NULL, NULL));
    cl_event in_scratchpad = launch(host.queue, scaling(near, near, 3), COUNT, NULL);
    ck_assert_int_eq(int_at(near, 1000), 6000);
    ck_assert_int_lt(length_of(in_scratchpad), length_of(in_ddr) * 3 / 4);

    assert_refuses(EXTENSION(clCreateScratchpadBufferTILESIM)(host.context, host.device, 0, 0,
                                                              4 << 20, NULL, &status),
                   CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_ok(clReleaseMemObject(near));
    ck_assert_uint_eq(local_bytes_of(host.device), before);
}
END_TEST

START_TEST(without_maintenance_the_caches_stay_warm) {
    enum { COUNT = 4096 };
    open_host(ONE_CLUSTER);
    cl_mem values = counting_buffer(COUNT);
    cl_kernel kernel = scaling(values, values, 2);
    int64_t cold = length_of(launch(host.queue, kernel, COUNT, NULL));
    ck_assert_int_ge(length_of(launch(host.queue, kernel, COUNT, NULL)), cold * 9 / 10);
    assert_ok(EXTENSION(clSetKernelCacheMaintenanceTILESIM)(kernel, false, false));
    ck_assert_int_lt(length_of(launch(host.queue, kernel, COUNT, NULL)), cold / 2);
    ck_assert_int_eq(int_at(values, 1000), 8000);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("OpenCL objects", sub_buffers_fills_copies_and_maps_share_their_values,
              rectangles_move_the_right_elements, buffers_and_their_commands_are_checked,
              what_the_device_lacks_is_refused, arguments_of_every_kind_arrive,
              it_builds_whatever_the_program_does_with_children,
              memory_that_is_lent_for_reading_is_not_written, private_memory_limits_a_work_group,
              programs_are_compiled_linked_and_stored, local_memory_can_take_the_room_of_the_l2,
              a_buffer_in_a_scratchpad_is_nearer_and_takes_its_room,
              without_maintenance_the_caches_stay_warm);
    suite_add_loop(suite, linearized_mode_takes_large_groups, 2);
    return suite_add_loop(suite, a_build_has_its_code_and_its_log, G_N_ELEMENTS(builds));
}
