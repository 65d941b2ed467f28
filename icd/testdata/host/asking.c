// Asking about the device, which the front answers without the core.
#include "host.h"

#include <pthread.h>
#include <sched.h>

enum { SPIRV_INSTRUCTION_SETS = 0x12b9, SPIRV_EXTENSIONS };  // lists of strings, which older headers lack

static cl_device_id find_device(void) {
  cl_device_id device;
  OK(clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return device;
}

static cl_uint compute_units(void) { return INFO(cl_uint, clGetDeviceInfo, find_device(), CL_DEVICE_MAX_COMPUTE_UNITS); }

static void check_core_is_not_loaded(void) { EQUAL(0, count_mappings("libweft-core")); }

// answers_of has a line for each query that the device answers. The platform's handle reads as null.
static char *answers_of(cl_device_id device) {
  char *text;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  for (cl_uint name = 0; name < 1 << 16; name++) {
    _Alignas(char *) unsigned char value[1 << 14];
    size_t size;
    cl_int code = clGetDeviceInfo(device, name, sizeof value, value, &size);
    if (code == CL_INVALID_VALUE) continue;
    OK(code);
    if (size) EQUAL(CL_INVALID_VALUE, clGetDeviceInfo(device, name, size - 1, value, NULL));
    if (name == CL_DEVICE_PLATFORM) memset(value, 0, size);
    fprintf(out, "%#x ", name);
    if (name == SPIRV_INSTRUCTION_SETS || name == SPIRV_EXTENSIONS)
      for (size_t i = 0; i < size / sizeof(char *); i++) fprintf(out, "%s,", ((char **)value)[i]);
    else
      for (size_t i = 0; i < size; i++) fprintf(out, "%02x", value[i]);
    fprintf(out, "\n");
  }
  fclose(out);
  return text;
}

// Prints the answers, which must stay the same once the core has started, and in a child after that.
SCENARIO(device_info) {
  char *before = answers_of(find_device());
  check_core_is_not_loaded();
  Device d = open_weft();
  CHECK(strcmp(before, answers_of(d.device)) == 0);
  pid_t child = fork();
  if (!child) _exit(strcmp(before, answers_of(d.device)) != 0);
  EQUAL(0, status_of(child));
  fputs(before, stdout);
}

SCENARIO(device_name) {
  char name[256];
  cl_int code = clGetDeviceInfo(find_device(), CL_DEVICE_NAME, sizeof name, name, NULL);
  if (code) printf("%d\n", code);
  else printf("%s: %u\n", name, INFO(cl_uint, clGetDeviceInfo, find_device(), CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
}

SCENARIO(asking_is_free) {
  cl_device_id device = find_device();
  cl_ulong on_device, on_host;
  answers_of(device);
  OK(clRetainDevice(device));
  for (int i = 0; i < 3; i++) OK(clReleaseDevice(device));
  OK(clUnloadCompiler());
  OK(clUnloadPlatformCompiler(find_platform("Weft")));
  OK(clGetHostTimer(device, &on_host));
  OK(clGetDeviceAndHostTimer(device, &on_device, &on_host));
  EQUAL(CL_INVALID_VALUE, clGetDeviceAndHostTimer(device, NULL, &on_host));
  check_core_is_not_loaded();
  EQUAL(1, status_field("Threads:"));
  CHECK(action_of(SIGSEGV).sa_handler == SIG_DFL);
  pid_t child = fork();
  compute(open_weft(), 1);
  if (child) EQUAL(0, status_of(child));
}

SCENARIO(timers_share_the_events_clock) {
  cl_ulong before, after;
  OK(clGetHostTimer(find_device(), &before));
  Device d = open_weft();
  cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_event marker;
  OK(clEnqueueMarker(NEW(clCreateCommandQueueWithProperties, d.context, d.device, profiling), &marker));
  OK(clWaitForEvents(1, &marker));
  cl_ulong end = INFO(cl_ulong, clGetEventProfilingInfo, marker, CL_PROFILING_COMMAND_END);
  OK(clGetHostTimer(d.device, &after));
  CHECK(before <= end && end <= after);
}

// A sub-device is answered by the core, so it shows what that believes.
SCENARIO(core_keeps_to_the_answers) {
  setenv("WEFT_THREADS", "3", true), setenv("WEFT_ISA", "avx2", true);
  cl_device_id device = find_device(), parts[3];
  EQUAL(3, compute_units());
  setenv("WEFT_THREADS", "5", true), setenv("WEFT_ISA", "", true);
  setenv("WEFT_DEVICE_TYPE", "gpu", true), setenv("WEFT_ENGINE", "interp", true);
  EQUAL(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_GPU, 1, parts, NULL));
  cl_uint count;
  OK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, COUNT(parts), parts, &count));
  EQUAL(3, count);
  cl_device_info names[] = {
      CL_DEVICE_TYPE, CL_DEVICE_NAME, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, CL_DEVICE_MAX_CLOCK_FREQUENCY,
      CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
  };
  for (size_t i = 0; i < COUNT(names); i++) {
    char of_root[256] = {0}, of_part[256] = {0};
    OK(clGetDeviceInfo(device, names[i], sizeof of_root, of_root, NULL));
    OK(clGetDeviceInfo(parts[0], names[i], sizeof of_part, of_part, NULL));
    CHECK(memcmp(of_root, of_part, sizeof of_root) == 0);
  }
}

static void pin_this_thread(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  OK(sched_setaffinity(0, sizeof one, &one));
}

static void *idle(void *unused) {
  for (;;) pause();
  return unused;
}

// Each child measures afresh. The first has a free thread beside its pinned one, and the second only the pinned one.
SCENARIO(sized_by_the_process) {
  cl_uint whole = compute_units();
  pid_t child = fork();
  if (child) {
    EQUAL(0, status_of(child));
    return;
  }
  pthread_t other;
  OK(pthread_create(&other, NULL, idle, NULL));
  pin_this_thread();
  setenv("GOMAXPROCS", "1", true);
  EQUAL(whole, compute_units());
  if ((child = fork())) EQUAL(0, status_of(child));
  else EQUAL(1, compute_units());
  compute(open_weft(), 1);
}
