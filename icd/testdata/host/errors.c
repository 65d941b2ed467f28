// Mistakes of the host and of its kernels, which must come back as error codes.
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

// The loader checks for null itself, so these scenarios call the driver as the loader would.
static cl_icd_dispatch *driver_of(Device d) { return *(cl_icd_dispatch **)d.platform; }

static const char wild_source[] =
    "kernel void run(global int *p) {\n"
    "  *(global int *)(size_t)(*p) = 1;\n"
    "}";

void check_fault(Device d) {
  cl_kernel kernel = build_kernel(d, wild_source);
  int address = 64;
  cl_mem buffer = NEW(clCreateBuffer, d.context, CL_MEM_COPY_HOST_PTR, sizeof address, &address);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  cl_event events[2];
  OK(clEnqueueNDRangeKernel(d.queue, kernel, 1, NULL, &(size_t){1024}, NULL, 0, NULL, &events[0]));
  OK(clEnqueueMarkerWithWaitList(d.queue, 1, events, &events[1]));
  EQUAL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(2, events));
  EQUAL(CL_OUT_OF_RESOURCES, INFO(cl_int, clGetEventInfo, events[0], CL_EVENT_COMMAND_EXECUTION_STATUS));
  CHECK(INFO(cl_int, clGetEventInfo, events[1], CL_EVENT_COMMAND_EXECUTION_STATUS) < 0);
  compute(open_weft(), 1);
}

static void print_error(const char *text, const void *binary, size_t size, void *prefix) {
  printf("%s%s\n", (char *)prefix, text);
}

SCENARIO(kernel_fault) {
  Device d = open_weft();
  d.context = NEW(clCreateContext, NULL, 1, &d.device, print_error, "callback: ");
  d.queue = NEW(clCreateCommandQueue, d.context, d.device, 0);
  check_fault(d);
}

SCENARIO(kernel_fault_with_signals_blocked) {
  sigset_t all;
  sigfillset(&all);
  OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
  check_fault(open_weft());
}

SCENARIO(wrong_local_size) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel void run(void) {}");
  EQUAL(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(d.queue, kernel, 1, NULL, &(size_t){1000}, &(size_t){64}, 0, NULL, NULL));
}

SCENARIO(bad_handles) {
  Device d = open_weft();
  cl_icd_dispatch *driver = driver_of(d);
  cl_context context = NEW(clCreateContext, NULL, 1, &d.device, NULL, NULL);
  const char *source = "";
  struct { void *handle, *retain, *release; cl_int code; } kinds[] = {
      {build_kernel(d, "kernel void run(void) {}"), driver->clRetainKernel, driver->clReleaseKernel, CL_INVALID_KERNEL},
      {NEW(clCreateProgramWithSource, context, 1, &source, NULL), driver->clRetainProgram, driver->clReleaseProgram, CL_INVALID_PROGRAM},
      {NEW(clCreateBuffer, context, 0, 4, NULL), driver->clRetainMemObject, driver->clReleaseMemObject, CL_INVALID_MEM_OBJECT},
      {NEW(clCreateSamplerWithProperties, context, NULL), driver->clRetainSampler, driver->clReleaseSampler, CL_INVALID_SAMPLER},
      {NEW(clCreateUserEvent, context), driver->clRetainEvent, driver->clReleaseEvent, CL_INVALID_EVENT},
      {NEW(clCreateCommandQueue, context, d.device, 0), driver->clRetainCommandQueue, driver->clReleaseCommandQueue, CL_INVALID_COMMAND_QUEUE},
      {context, driver->clRetainContext, driver->clReleaseContext, CL_INVALID_CONTEXT},
  };
  for (size_t i = 0; i < COUNT(kinds); i++) {
    cl_int (CL_API_CALL *retain)(void *) = kinds[i].retain, (CL_API_CALL *release)(void *) = kinds[i].release;
    void *wrong[] = {NULL, d.platform, d.device, kinds[(i + 1) % COUNT(kinds)].handle, (char *)kinds[i].handle + sizeof(void *), (void *)1, &d};
    for (size_t j = 0; j < COUNT(wrong); j++) EQUAL(kinds[i].code, release(wrong[j]));
    OK(retain(kinds[i].handle));
    OK(release(kinds[i].handle));
    OK(release(kinds[i].handle));
    EQUAL(kinds[i].code, retain(kinds[i].handle));
  }
  EQUAL(CL_INVALID_DEVICE, clRetainDevice((cl_device_id)d.context));
  EQUAL(CL_INVALID_PLATFORM, clUnloadPlatformCompiler((cl_platform_id)d.device));

  cl_mem stale = NEW(clCreateBuffer, d.context, 0, 4, NULL);
  OK(clReleaseMemObject(stale));
  for (int i = 0; i < 1000; i++) NEW(clCreateBuffer, d.context, 0, 4, NULL);
  EQUAL(CL_INVALID_MEM_OBJECT, clReleaseMemObject(stale));
  EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(build_kernel(d, wild_source), 0, sizeof stale, &stale));
  EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(d.queue, 1, (cl_event *)&stale, NULL));
  EQUAL(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(d.queue, 1, NULL, NULL));
}

// Calls every slot with each kind of object first, and zeros after it. The test reads the log.
SCENARIO(every_slot) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, wild_source);
  void *firsts[] = {
      NULL, d.platform, d.device, d.context, d.queue, kernel, INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
      NEW(clCreateBuffer, d.context, 0, 4, NULL), NEW(clCreateUserEvent, d.context),
  };
  cl_icd_dispatch *driver = driver_of(d);
  void **slots = (void **)driver;
  for (size_t i = 0; i < sizeof *driver / sizeof *slots; i++) {
    CHECK(slots[i]);
    void *slot = slots[i];
    bool takes_no_object = slot == driver->clWaitForEvents || slot == driver->clCreateContext ||
                           slot == driver->clCreateContextFromType || slot == driver->clGetExtensionFunctionAddress;
    bool releases = slot == driver->clReleaseContext || slot == driver->clReleaseCommandQueue || slot == driver->clReleaseKernel ||
                    slot == driver->clReleaseMemObject || slot == driver->clReleaseEvent;
    for (size_t j = 0; j < (takes_no_object || releases ? 1 : COUNT(firsts)); j++)
      ((void (*)(void *, ...))slot)(firsts[j], 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
  }
  compute(d, 1);
}

SCENARIO(bad_pointer) {
  Device d = open_weft();
  void *unmapped = (void *)0x10000;
  EQUAL(CL_OUT_OF_RESOURCES, clGetContextInfo(d.context, CL_CONTEXT_DEVICES, 100, unmapped, NULL));
  compute(d, 1);
}

SCENARIO(out_of_memory) {
  Device d = open_weft();
  compute(d, 1);
  size_t size = INFO(cl_ulong, clGetDeviceInfo, d.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  rlim_t limit = status_field("VmSize:") * 1024 + size - 1;
  OK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
  cl_int code;
  CHECK(!clCreateBuffer(d.context, 0, size, NULL, &code));
  EQUAL(CL_MEM_OBJECT_ALLOCATION_FAILURE, code);
  compute(d, 2);
}

// Prints the first error on the way to a context, after it has set the variables in its arguments.
SCENARIO(first_error) {
  for (char **setting = arguments; *setting; setting++) OK(putenv(*setting));
  cl_device_id device;
  cl_int code = clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  if (code == CL_SUCCESS) clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  printf("%d\n", code);
}
