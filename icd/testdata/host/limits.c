// Threads and memory stay bounded, and their end is an error code.
#include "host.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

static void limit(int resource, rlim_t most) {
  struct rlimit limits;
  OK(getrlimit(resource, &limits));
  limits.rlim_cur = most;
  OK(setrlimit(resource, &limits));
}

// With the limit in its argument, in MB, the device either works or says that it cannot.
SCENARIO(address_space) {
  limit(RLIMIT_AS, (rlim_t)atol(arguments[0]) << 20);
  cl_int code;
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &code);
  if (code == CL_SUCCESS) compute(open_weft(), 1);
  printf("%d\n", code);
}

// With the limit in its argument, the same. Root has no limit, so the process becomes a user that has nothing else running.
SCENARIO(thread_limit) {
  find_platform("Weft");
  CHECK(dlopen(arguments[1], RTLD_NOW));  // while the file may be read
  limit(RLIMIT_NPROC, atol(arguments[0]));
  if (getuid() == 0) OK(setuid(1000000 + getpid()));
  cl_int code;
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &code);
  if (code == CL_SUCCESS) churn(open_weft());
  printf("%d\n", code);
}

static void dawdle(cl_event event, cl_int status, void *unused) { usleep(5000); }

static void *finish(void *queue) { return (void *)(intptr_t)clFinish(queue); }

// Prints how many threads of the driver there are after as many queues as its argument says were busy at once, half
// of them with a thread of the host waiting.
SCENARIO(busy_queues) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel void run(global uint *p) { uint x = p[1]; for (int i = 0; i < 500000; i++) x = x * x + i; if (x == 7) *p = x; }");
  cl_mem buffer = NEW(clCreateBuffer, d.context, CL_MEM_COPY_HOST_PTR, 8, (int[2]){0});
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  cl_event gate = NEW(clCreateUserEvent, d.context);
  int count = atoi(arguments[0]);
  cl_command_queue queues[count];
  pthread_t waiters[count];
  for (int i = 0; i < count; i++) {
    queues[i] = NEW(clCreateCommandQueue, d.context, d.device, 0);
    cl_event done;
    OK(clEnqueueTask(queues[i], kernel, 1, &gate, &done));
    OK(clSetEventCallback(done, CL_COMPLETE, dawdle, NULL));
    if (i % 2) OK(pthread_create(&waiters[i], NULL, finish, queues[i]));
  }
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int i = 0; i < count; i++) {
    OK(clFinish(queues[i]));
    if (i % 2) OK(pthread_join(waiters[i], NULL));
  }
  printf("%ld\n", status_field("Threads:") - 1);
}

// large_program takes the compiler about 100 MB for each 100,000 lines.
static cl_program large_program(Device d, int lines) {
  const char **parts = malloc((lines + 2) * sizeof *parts);
  parts[0] = "kernel void run(global int *p) { int x = *p;\n", parts[lines + 1] = "*p = x; }";
  for (int i = 1; i <= lines; i++) parts[i] = "x = x * p[x & 3] + 1;\n";
  cl_program program = NEW(clCreateProgramWithSource, d.context, lines + 2, parts, NULL);
  free(parts);
  return program;
}

// The argument names the limit that leaves the process no more than it has.
SCENARIO(build_out_of_memory) {
  Device d = open_weft();
  compute(d, 1);
  cl_program program = large_program(d, 400000);
  bool is_data = strcmp(arguments[0], "data") == 0;
  int resource = is_data ? RLIMIT_DATA : RLIMIT_AS;
  limit(resource, (status_field(is_data ? "VmData:" : "VmSize:") + 4096) << 10);
  EQUAL(CL_OUT_OF_HOST_MEMORY, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  OK(clReleaseProgram(program));
  OK(clBuildProgram(large_program(d, 100), 0, NULL, NULL, NULL, NULL));
  limit(resource, RLIM_INFINITY);
  compute(d, 2);
  OK(clBuildProgram(large_program(d, 200000), 0, NULL, NULL, NULL, NULL));
}

SCENARIO(objects_out_of_memory) {
  Device d = open_weft();
  compute(d, 1);
  cl_event gate = NEW(clCreateUserEvent, d.context);
  limit(RLIMIT_AS, (status_field("VmSize:") + 4096) << 10);
  cl_int code;
  while ((code = clEnqueueMarkerWithWaitList(d.queue, 1, &gate, NULL)) == CL_SUCCESS) continue;
  EQUAL(CL_OUT_OF_HOST_MEMORY, code);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(d.queue));
}

// In a 32-bit process the heap has a fixed ceiling, which needs no limit from the system.
SCENARIO(heap_is_confined) {
  Device d = open_weft();
  char *source = memset(malloc(1 << 20), ' ', 1 << 20);
  cl_program programs[512];
  cl_int code = CL_SUCCESS;
  size_t count = 0;
  for (; code == CL_SUCCESS && count < COUNT(programs); count++)
    programs[count] = clCreateProgramWithSource(d.context, 1, (const char **)&source, &(size_t){1 << 20}, &code);
  EQUAL(CL_OUT_OF_HOST_MEMORY, code);
  for (size_t i = 0; i + 1 < count; i++) OK(clReleaseProgram(programs[i]));
  compute(d, 1);
}

// One allocation that is larger than the ballast leaves Go no way on. The host lives, and is told.
SCENARIO(core_gives_up) {
  Device d = open_weft();
  size_t size = 600 << 20;
  char *source = malloc(size);
  memset(source, ' ', size);
  limit(RLIMIT_AS, (status_field("VmSize:") + 4096) << 10);
  cl_int code;
  CHECK(!clCreateProgramWithSource(d.context, 1, (const char **)&source, &size, &code));
  EQUAL(CL_OUT_OF_HOST_MEMORY, code);
  EQUAL(CL_OUT_OF_HOST_MEMORY, clFinish(d.queue));
}

SCENARIO(memory_returns) {
  Device d = open_weft();
  compute(d, 1);
  long before = status_field("VmRSS:");
  cl_program program = large_program(d, 100000);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = build_kernel(d,
      "kernel void run(global int *p) {"
      "  int a[16384], i = get_global_id(0);"
      "  for (int k = 0; k < 16384; k++) a[k] = p[k] + i;"
      "  barrier(0);"
      "  p[16384 + i] = a[p[i] & 16383];"
      "}");
  cl_mem buffer = NEW(clCreateBuffer, d.context, 0, 200 << 20, NULL);
  OK(clEnqueueFillBuffer(d.queue, buffer, &(int){1}, sizeof(int), 0, 200 << 20, 0, NULL, NULL));
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(d.queue, kernel, 1, NULL, &(size_t){2048}, &(size_t){1024}, 0, NULL, NULL));
  OK(clFinish(d.queue));
  CHECK(status_field("VmRSS:") > before + (300 << 10));
  OK(clReleaseMemObject(buffer));
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
  for (int tries = 200; status_field("VmRSS:") > before + (40 << 10); usleep(100000)) CHECK(--tries > 0);
}
