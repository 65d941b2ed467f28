#include "host.h"

#ifdef _WIN32
#include <windows.h>
#define FIND_OWN(name) (void *)GetProcAddress(GetModuleHandle(NULL), name)
#else
#include <dlfcn.h>
#define FIND_OWN(name) dlsym(RTLD_DEFAULT, name)
#endif

char **arguments;

int main(int argc, char **argv) {
  CHECK(argc >= 2);
  char name[100];
  snprintf(name, sizeof name, "scenario_%s", argv[1]);
  void (*scenario)(void) = FIND_OWN(name);
  CHECK(scenario);
  arguments = argv + 2;
  scenario();
}

void check_equal(const char *file, int line, const char *text, long want, long got) {
  if (want == got) return;
  fprintf(stderr, "%s:%d: %s is %ld, not %ld\n", file, line, text, got, want);
  exit(1);
}

cl_platform_id find_platform(const char *name) {
  cl_platform_id platforms[8], found = NULL;
  cl_uint count;
  OK(clGetPlatformIDs(COUNT(platforms), platforms, &count));
  for (cl_uint i = 0; i < count; i++) {
    char text[100];
    OK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof text, text, NULL));
    if (strcmp(text, name) == 0) found = platforms[i];
  }
  CHECK(found);
  return found;
}

Device open_platform(const char *name) {
  Device d = {.platform = find_platform(name)};
  OK(clGetDeviceIDs(d.platform, CL_DEVICE_TYPE_ALL, 1, &d.device, NULL));
  d.context = NEW(clCreateContext, NULL, 1, &d.device, NULL, NULL);
  d.queue = NEW(clCreateCommandQueueWithProperties, d.context, d.device, NULL);
  return d;
}

Device open_weft(void) { return open_platform("Weft"); }

void close_device(Device d) {
  OK(clReleaseCommandQueue(d.queue));
  OK(clReleaseContext(d.context));
}

cl_kernel build_kernel(Device d, const char *source) {
  cl_program program = NEW(clCreateProgramWithSource, d.context, 1, &source, NULL);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = NEW(clCreateKernel, program, "run");
  OK(clReleaseProgram(program));
  return kernel;
}

void launch(Device d, cl_kernel kernel, size_t items, void *data, size_t size) {
  cl_mem buffer = NEW(clCreateBuffer, d.context, CL_MEM_COPY_HOST_PTR, size, data);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  cl_event done;
  OK(clEnqueueNDRangeKernel(d.queue, kernel, 1, NULL, &items, NULL, 0, NULL, &done));
  OK(clEnqueueReadBuffer(d.queue, buffer, CL_TRUE, 0, size, data, 1, &done, NULL));
  OK(clReleaseEvent(done));
  OK(clReleaseMemObject(buffer));
}

void compute(Device d, int seed) {
  char source[200];
  snprintf(source, sizeof source, "kernel void run(global int *p) { int i = get_global_id(0); p[i] = 3 * p[i] + min(i, %d); }", seed);
  cl_kernel kernel = build_kernel(d, source);
  int data[4096];
  for (int i = 0; i < (int)COUNT(data); i++) data[i] = i;
  launch(d, kernel, COUNT(data), data, sizeof data);
  for (int i = 0; i < (int)COUNT(data); i++) EQUAL(3 * i + (i < seed ? i : seed), data[i]);
  OK(clReleaseKernel(kernel));
}

void churn(Device d) {
  for (int seed = 0; seed < 150; seed++) compute(d, seed);
}
