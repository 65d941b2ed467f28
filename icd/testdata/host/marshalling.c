// Calls whose arguments are easy to mix up on the way to the core. Package opencl tests their rules.
#include "host.h"

#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

static cl_mem counting_buffer(Device d) {
  unsigned char bytes[256];
  for (int i = 0; i < 256; i++) bytes[i] = i;
  return NEW(clCreateBufferWithProperties, d.context, NULL, CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes);
}

static int byte_at(Device d, cl_mem buffer, size_t offset) {
  unsigned char *mapped = NEW(clEnqueueMapBuffer, d.queue, buffer, CL_TRUE, CL_MAP_READ, offset, 1, NO_EVENTS);
  int value = *mapped;
  OK(clEnqueueUnmapMemObject(d.queue, buffer, mapped, NO_EVENTS));
  return value;
}

SCENARIO(buffers) {
  Device d = open_weft();
  cl_mem a = counting_buffer(d), b = counting_buffer(d);
  unsigned char host[256] = {0};
  OK(clEnqueueReadBufferRect(d.queue, a, CL_TRUE, SIZES(1, 2, 1), SIZES(2, 1, 2), SIZES(1, 1, 1), 8, 64, 4, 16, host, NO_EVENTS));
  EQUAL(81, host[38]);
  OK(clEnqueueWriteBufferRect(d.queue, b, CL_FALSE, SIZES(3, 1, 2), SIZES(2, 1, 2), SIZES(1, 1, 1), 8, 32, 4, 16, host, NO_EVENTS));
  EQUAL(81, byte_at(d, b, 75));
  OK(clEnqueueCopyBufferRect(d.queue, a, b, SIZES(1, 1, 1), SIZES(2, 2, 2), SIZES(1, 1, 1), 4, 16, 8, 64, NO_EVENTS));
  EQUAL(21, byte_at(d, b, 146));
  OK(clEnqueueCopyBuffer(d.queue, a, b, 5, 9, 2, NO_EVENTS));
  EQUAL(6, byte_at(d, b, 10));
  OK(clEnqueueFillBuffer(d.queue, b, "xy", 2, 20, 4, NO_EVENTS));
  EQUAL('y', byte_at(d, b, 23));
  OK(clEnqueueWriteBuffer(d.queue, b, CL_TRUE, 30, 2, "pq", NO_EVENTS));
  EQUAL('q', byte_at(d, b, 31));
  OK(clEnqueueMigrateMemObjects(d.queue, 2, (cl_mem[]){a, b}, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));

  cl_mem part = NEW(clCreateSubBuffer, a, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 16});
  OK(clReleaseMemObject(a));
  EQUAL(130, byte_at(d, part, 2));
  EQUAL(7, byte_at(d, INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), 7));
}

static void CL_CALLBACK free_shared(cl_command_queue queue, cl_uint count, void **pointers, void *freed) {
  cl_context context = INFO(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  for (cl_uint i = 0; i < count; i++) clSVMFree(context, pointers[i]);
  *(cl_uint *)freed = count;
}

SCENARIO(shared_memory) {
  Device d = open_weft();
  int *a = clSVMAlloc(d.context, CL_MEM_READ_WRITE, 16, 64), *b = clSVMAlloc(d.context, 0, 16, 0), on_stack = 0;
  CHECK(a && b && !clSVMAlloc(d.context, 0, 0, 0));
  OK(clEnqueueSVMMemFill(d.queue, a, &(int){21}, 4, 12, NO_EVENTS));
  OK(clEnqueueSVMMemcpy(d.queue, CL_FALSE, b + 1, a + 2, 8, NO_EVENTS));
  OK(clEnqueueSVMMigrateMem(d.queue, 2, (const void *[]){a, b}, SIZES(0, 16), 0, NO_EVENTS));
  cl_kernel kernel = build_kernel(d, "kernel void run(global int* to, global int* from) { *to = 2 * from[0] + from[1]; }");
  OK(clSetKernelArgSVMPointer(kernel, 0, &on_stack));
  OK(clSetKernelArgSVMPointer(kernel, 1, b + 1));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof a, &a));
  OK(clEnqueueTask(d.queue, kernel, NO_EVENTS));
  cl_uint freed = 0;
  OK(clEnqueueSVMFree(d.queue, 2, (void *[]){a, b}, free_shared, &freed, NO_EVENTS));
  OK(clFinish(d.queue));
  EQUAL(42, on_stack);
  EQUAL(2, freed);
}

static int pixel_at(Device d, cl_mem image, size_t x, size_t y, size_t z) {
  unsigned char value;
  OK(clEnqueueReadImage(d.queue, image, CL_TRUE, SIZES(x, y, z), SIZES(1, 1, 1), 0, 0, &value, NO_EVENTS));
  return value;
}

SCENARIO(images) {
  Device d = open_weft();
  cl_image_format format = {CL_R, CL_UNSIGNED_INT8}, listed[2] = {0};
  cl_uint count;
  OK(clGetSupportedImageFormats(d.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 1, listed, &count));
  CHECK(count > 1 && listed[0].image_channel_order && !listed[1].image_channel_order);

  unsigned char host[256];
  for (int i = 0; i < 256; i++) host[i] = i;
  cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 3, .image_array_size = 2, .image_row_pitch = 8, .image_slice_pitch = 32};
  cl_mem layers = NEW(clCreateImage, d.context, CL_MEM_COPY_HOST_PTR, &format, &desc, host);
  cl_mem flat = NEW(clCreateImage2D, d.context, CL_MEM_COPY_HOST_PTR, &format, 4, 3, 16, host);
  cl_mem solid = NEW(clCreateImage3D, d.context, CL_MEM_USE_HOST_PTR, &format, 4, 3, 2, 8, 64, host);
  cl_mem buffer = counting_buffer(d);
  desc = (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 100, .buffer = buffer};
  cl_mem view = NEW(clCreateImageWithProperties, d.context, NULL, 0, &format, &desc, NULL);
  EQUAL(51, pixel_at(d, layers, 3, 2, 1));
  EQUAL(35, pixel_at(d, flat, 3, 2, 0));
  EQUAL(83, pixel_at(d, solid, 3, 2, 1));
  EQUAL(99, pixel_at(d, view, 99, 0, 0));
  EQUAL(3, INFO(size_t, clGetImageInfo, solid, CL_IMAGE_HEIGHT));

  size_t row, slice, *one = SIZES(1, 1, 1);
  CHECK(host + 73 == NEW(clEnqueueMapImage, d.queue, solid, CL_TRUE, CL_MAP_READ, SIZES(1, 1, 1), one, &row, &slice, NO_EVENTS));
  CHECK(row == 8 && slice == 64);
  OK(clEnqueueWriteImage(d.queue, layers, CL_TRUE, SIZES(0, 0, 0), SIZES(2, 2, 2), 10, 100, host, NO_EVENTS));
  EQUAL(111, pixel_at(d, layers, 1, 1, 1));
  OK(clEnqueueCopyImage(d.queue, layers, flat, SIZES(1, 1, 1), SIZES(2, 0, 0), one, NO_EVENTS));
  OK(clEnqueueCopyImageToBuffer(d.queue, flat, buffer, SIZES(2, 0, 0), one, 200, NO_EVENTS));
  OK(clEnqueueCopyBufferToImage(d.queue, buffer, flat, 200, SIZES(0, 2, 0), one, NO_EVENTS));
  EQUAL(111, pixel_at(d, flat, 0, 2, 0));
  OK(clEnqueueFillImage(d.queue, flat, (cl_uint[4]){42}, SIZES(0, 2, 0), one, NO_EVENTS));
  EQUAL(42, pixel_at(d, flat, 0, 2, 0));

  cl_sampler sampler = NEW(clCreateSampler, d.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
  EQUAL(CL_ADDRESS_REPEAT, INFO(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE));
}

static void CL_CALLBACK remember(void *object, void *place) { *(void **)place = object; }

static cl_program program_of(Device d, const char *source) {
  return NEW(clCreateProgramWithSource, d.context, 1, &source, NULL);
}

SCENARIO(programs) {
  Device d = open_weft();
  const char *parts[] = {"#include \"answer.h\"\nnot this", "", "\n\0stale", "kernel void run(global int *p) { *p = ANSWER + EXTRA; }"};
  cl_program object = NEW(clCreateProgramWithSource, d.context, 4, parts, SIZES(20, 0, 7, 0));
  cl_program header = program_of(d, "#define ANSWER 40"), notified = NULL;
  OK(clCompileProgram(object, 1, &d.device, "-DEXTRA=2", 1, &header, (const char *[]){"answer.h"}, (void *)remember, &notified));
  CHECK(notified == object);
  cl_program linked = NEW(clLinkProgram, d.context, 0, NULL, NULL, 1, &object, (void *)remember, &notified);
  CHECK(notified == linked);

  size_t size = INFO(size_t, clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
  const unsigned char *binary = malloc(size);
  OK(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  cl_int status = 1;
  cl_program loaded = NEW(clCreateProgramWithBinary, d.context, 1, &d.device, &size, &binary, &status);
  OK(status);
  OK(clBuildProgram(loaded, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
  cl_kernel kernel;
  cl_uint count;
  EQUAL(CL_INVALID_VALUE, clCreateKernelsInProgram(loaded, 0, &kernel, NULL));
  OK(clCreateKernelsInProgram(loaded, 1, &kernel, &count));
  EQUAL(1, count);
  EQUAL(CL_KERNEL_ARG_ADDRESS_GLOBAL, INFO(cl_uint, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
  CHECK(INFO(size_t, clGetKernelWorkGroupInfo, kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE) >= 256);
  int answer = 0;
  launch(d, NEW(clCloneKernel, kernel), 1, &answer, sizeof answer);
  EQUAL(42, answer);

  cl_program broken = program_of(d, "int missing(void); kernel void run(global int *p) { *p = missing(); }");
  OK(clCompileProgram(broken, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  linked = clLinkProgram(d.context, 0, NULL, NULL, 1, &broken, NULL, NULL, &status);
  EQUAL(CL_LINK_PROGRAM_FAILURE, status);
  char log[1000];
  OK(clGetProgramBuildInfo(linked, d.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  CHECK(strstr(log, "missing"));
}

// The user data is a small number, which Go must not take for a pointer.
static void CL_CALLBACK call_the_api(cl_event event, cl_int status, void *data) {
  CHECK(status == CL_COMPLETE && data == (void *)1);
  cl_command_queue queue = INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  OK(clFlush(queue));
  puts("callback");
}

struct native_arguments { int value; void *memory; };

static void CL_CALLBACK native_kernel(void *data) {
  struct native_arguments *a = data;
  *(unsigned char *)a->memory = a->value;
}

SCENARIO(callbacks) {
  Device d = open_weft();
  cl_mem buffer = counting_buffer(d);
  struct native_arguments a = {77, buffer};
  cl_event gate = NEW(clCreateUserEvent, d.context), done;
  OK(clEnqueueWaitForEvents(d.queue, 1, &gate));
  OK(clEnqueueNativeKernel(d.queue, native_kernel, &a, sizeof a, 1, &buffer, (const void *[]){&a.memory}, 0, NULL, &done));
  OK(clEnqueueBarrier(d.queue));
  a.value = 0;
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EQUAL(77, byte_at(d, buffer, 0));
  OK(clSetEventCallback(done, CL_COMPLETE, call_the_api, (void *)1));

  cl_context context = NEW(clCreateContext, NULL, 1, &d.device, NULL, NULL);
  void *destroyed[2] = {0};
  buffer = NEW(clCreateBuffer, context, 0, 4, NULL);
  OK(clSetMemObjectDestructorCallback(buffer, (void *)remember, &destroyed[0]));
  OK(clSetContextDestructorCallback(context, (void *)remember, &destroyed[1]));
  OK(clReleaseContext(context));
  CHECK(!destroyed[1]);
  OK(clReleaseMemObject(buffer));
  CHECK(destroyed[0] == buffer && destroyed[1] == context);
}

SCENARIO(sub_devices) {
  Device d = open_weft();
  cl_device_id parts[3] = {0};
  cl_uint count;
  OK(clCreateSubDevices(d.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 3, parts, &count));
  CHECK(count == 2 && !parts[2]);
  typedef struct { cl_device_partition_property scheme, units, end; } equally;
  EQUAL(1, INFO(equally, clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE).units);
  CHECK(INFO(cl_device_id, clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE) == d.device);
  OK(clReleaseDevice(parts[1]));
  EQUAL(CL_INVALID_DEVICE, clReleaseDevice(parts[1]));
}

SCENARIO(printf_in_order) {
  Device d = open_weft();
  printf("before\n");
  OK(clEnqueueTask(d.queue, build_kernel(d, "kernel void run(void) { printf(\"kernel %d\\n\", 7); }"), NO_EVENTS));
  OK(clFinish(d.queue));
  printf("after\n");
}
