// What is as wide as the host's pointers, and what is 64 bits on every host. These also run as a 32-bit program.
#include "host.h"

#define EACH_IS(type, names, function, ...) \
  for (size_t i = 0; i < COUNT(names); i++) (void)INFO(type, function, __VA_ARGS__, names[i])
#define NAMES(...) ((cl_uint[]){__VA_ARGS__})

typedef struct { size_t x, y, z; } triple;

static void check_device(cl_device_id device) {
  EACH_IS(size_t,
          NAMES(CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH,
                CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
                CL_DEVICE_MAX_PARAMETER_SIZE, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE,
                CL_DEVICE_PROFILING_TIMER_RESOLUTION, CL_DEVICE_PRINTF_BUFFER_SIZE, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                CL_DEVICE_PLATFORM, CL_DEVICE_PARENT_DEVICE),
          clGetDeviceInfo, device);
  EACH_IS(cl_ulong,
          NAMES(CL_DEVICE_TYPE, CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
                CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
          clGetDeviceInfo, device);
  EQUAL(INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), INFO(triple, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES).z);
  typedef struct { cl_device_partition_property first, second; } schemes;
  EQUAL(CL_DEVICE_PARTITION_BY_COUNTS, INFO(schemes, clGetDeviceInfo, device, CL_DEVICE_PARTITION_PROPERTIES).second);
  EQUAL(sizeof(void *) == 8, INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) != 0);
}

SCENARIO(answer_widths) {
  Device d = open_weft();
  cl_device_id parts[2];  // the core answers for these, and the front for the whole
  OK(clCreateSubDevices(d.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0}, 2, parts, NULL));
  check_device(d.device);
  check_device(parts[1]);
  (void)INFO(cl_ulong, clGetPlatformInfo, d.platform, CL_PLATFORM_HOST_TIMER_RESOLUTION);

  static char pixels[64];
  cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 8, 8};
  cl_mem image = NEW(clCreateImage, d.context, CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_R, CL_UNORM_INT8}, &desc, pixels);
  EACH_IS(size_t,
          NAMES(CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH, CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH,
                CL_IMAGE_ARRAY_SIZE, CL_IMAGE_BUFFER),
          clGetImageInfo, image);
  EACH_IS(size_t, NAMES(CL_MEM_SIZE, CL_MEM_OFFSET, CL_MEM_CONTEXT), clGetMemObjectInfo, image);
  CHECK(INFO(char *, clGetMemObjectInfo, image, CL_MEM_HOST_PTR) == pixels);

  cl_kernel kernel = build_kernel(d, "kernel __attribute__((reqd_work_group_size(2, 3, 4))) void run() {}");
  EACH_IS(size_t, NAMES(CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), clGetKernelWorkGroupInfo, kernel, NULL);
  EACH_IS(cl_ulong, NAMES(CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE), clGetKernelWorkGroupInfo, kernel, NULL);
  EQUAL(4, INFO(triple, clGetKernelWorkGroupInfo, kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE).z);
  (void)INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL);
  (void)INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL);
  cl_program program = INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  EACH_IS(size_t, NAMES(CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_DEVICES), clGetProgramInfo, program);
  (void)INFO(size_t, clGetProgramBuildInfo, program, d.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
}

SCENARIO(argument_widths) {
  Device d = open_weft();
  struct context_list { cl_context_properties words[3]; } list = {{CL_CONTEXT_PLATFORM, (cl_context_properties)d.platform}};
  d.context = NEW(clCreateContextFromType, list.words, CL_DEVICE_TYPE_ALL, NULL, NULL);
  EQUAL(d.platform, INFO(struct context_list, clGetContextInfo, d.context, CL_CONTEXT_PROPERTIES).words[1]);
  struct queue_list { cl_queue_properties words[3]; } profiling = {{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}};
  d.queue = NEW(clCreateCommandQueueWithProperties, d.context, d.device, profiling.words);
  EQUAL(CL_QUEUE_PROFILING_ENABLE, INFO(struct queue_list, clGetCommandQueueInfo, d.queue, CL_QUEUE_PROPERTIES_ARRAY).words[1]);

  cl_kernel kernel = build_kernel(d,
      "kernel void run(global ulong *sum, ulong step, sampler_t s, read_only image2d_t image, local ulong *scratch) {"
      "  atom_add(sum, step * get_global_id(2) + get_local_size(1) + read_imageui(image, s, (int2)(5, 0)).x);"
      "}");
  cl_ulong sum = 0, step = 1ull << 32;
  cl_mem buffer = NEW(clCreateBuffer, d.context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum);
  cl_sampler sampler = NEW(clCreateSampler, d.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  cl_mem image = NEW(clCreateImage2D, d.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, 2, 1, 0, "\1\7");
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clSetKernelArg(kernel, 1, sizeof step, &step));
  OK(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
  OK(clSetKernelArg(kernel, 3, sizeof image, &image));
  OK(clSetKernelArg(kernel, 4, 64, NULL));
  OK(clEnqueueNDRangeKernel(d.queue, kernel, 3, (size_t[]){0, 0, 10}, (size_t[]){4, 3, 2}, (size_t[]){2, 3, 1}, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(d.queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
  CHECK(sum == 12 * (10 + 11) * step + 24 * (3 + 7));
  EQUAL(sizeof(void *) == 8, clSVMAlloc(d.context, 0, 16, 0) != NULL);
}

// An address is not cut down to the host's width, where it could name the host's memory.
SCENARIO(address_beyond_the_host) {
  Device d = open_weft();
  static int untouched;
  cl_ulong address = (uintptr_t)&untouched + (1ull << 56);
  cl_kernel kernel = build_kernel(d, "kernel void run(ulong address) { *(global int *)address = 1; }");
  OK(clSetKernelArg(kernel, 0, sizeof address, &address));
  cl_event done;
  OK(clEnqueueTask(d.queue, kernel, 0, NULL, &done));
  EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &done));
  EQUAL(0, untouched);
}

// All the memory that the device reports can be had, in the largest buffers.
SCENARIO(reported_memory) {
  Device d = open_weft();
  cl_ulong left = INFO(cl_ulong, clGetDeviceInfo, d.device, CL_DEVICE_GLOBAL_MEM_SIZE);
  for (cl_ulong most = INFO(cl_ulong, clGetDeviceInfo, d.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE); left >= most; left -= most)
    NEW(clCreateBuffer, d.context, 0, most, NULL);
  compute(d, 1);
}
