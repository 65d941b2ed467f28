// What loading the driver must not do to a process.
#include "host.h"

#include <dlfcn.h>
#include <fenv.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>

static void list_devices(void) {
  cl_uint count;
  OK(clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_ALL, 0, NULL, &count));
  EQUAL(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_GPU, 0, NULL, &count));
}

SCENARIO(listing_loads_nothing) {
  list_devices();
  EQUAL(1, status_field("Threads:"));
  EQUAL(0, count_mappings("libweft-core"));
  CHECK(action_of(SIGSEGV).sa_handler == SIG_DFL);
  open_weft();
  CHECK(count_mappings("libweft-core") > 0);
}

SCENARIO(fork_after_listing) {
  list_devices();
  pid_t child = fork();
  compute(open_weft(), 1);
  if (child) EQUAL(0, status_of(child));
}

SCENARIO(fork_after_use) {
  Device d = open_weft();
  compute(d, 1);
  pid_t child = fork();
  if (child) {
    EQUAL(0, status_of(child));
    compute(d, 2);
    return;
  }
  cl_int code;
  CHECK(!clCreateBuffer(d.context, 0, 4, NULL, &code));
  EQUAL(CL_OUT_OF_RESOURCES, code);
  EQUAL(CL_OUT_OF_RESOURCES, clFinish(d.queue));
}

SCENARIO(process_settings_are_kept) {
  struct rlimit files;
  OK(getrlimit(RLIMIT_NOFILE, &files));
  files.rlim_cur = 100;
  OK(setrlimit(RLIMIT_NOFILE, &files));
  signal(SIGPIPE, SIG_IGN);
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGCHLD);
  OK(pthread_sigmask(SIG_SETMASK, &mask, NULL));

  compute(open_weft(), 1);

  OK(getrlimit(RLIMIT_NOFILE, &files));
  EQUAL(100, files.rlim_cur);
  CHECK(action_of(SIGPIPE).sa_handler == SIG_IGN);
  OK(pthread_sigmask(SIG_SETMASK, NULL, &mask));
  CHECK(sigismember(&mask, SIGCHLD) && !sigismember(&mask, SIGINT));
}

// A daemon closes all that it did not open itself, and its later files take the same numbers.
SCENARIO(files_are_the_hosts) {
  int held[2], fresh[2];
  OK(pipe(held));
  int errors = dup(STDERR_FILENO);
  OK(dup2(held[1], STDERR_FILENO) < 0);
  Device d = open_weft();
  OK(dup2(errors, STDERR_FILENO) < 0);
  churn(d);
  OK(close(held[1]));
  EQUAL(1, poll(&(struct pollfd){held[0], POLLIN}, 1, 10000));  // nobody keeps the pipe open
  closefrom(3);
  OK(pipe2(fresh, O_NONBLOCK));
  churn(d);
  EQUAL(-1, read(fresh[0], &(char){0}, 1));

  OK(dup2(fresh[1], STDOUT_FILENO) < 0);
  OK(clEnqueueTask(d.queue, build_kernel(d, "kernel void run() { printf(\"!\"); }"), 0, NULL, NULL));
  OK(clFlush(d.queue));
  EQUAL(1, poll(&(struct pollfd){fresh[0], POLLIN}, 1, 60000));
}

static void print_in_background(Device d) {
  cl_event done;
  OK(clEnqueueTask(d.queue, build_kernel(d, "kernel void run() { printf(\"!\"); }"), 0, NULL, &done));
  OK(clFlush(d.queue));
  while (INFO(cl_int, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) usleep(1000);
}

SCENARIO(printf_under_the_hosts_lock) {
  flockfile(stdout);
  print_in_background(open_weft());
}

static void print_and_be_cancelled(cl_mem buffer, void *unused) {
  pthread_cancel(pthread_self());
  printf("cancelled");
  fflush(stdout);
  printf(" later");
}

static void *release_and_end(void *buffer) {
  OK(clReleaseMemObject(buffer));
  pthread_testcancel();
  return NULL;
}

SCENARIO(cancelled_during_an_errand) {
  cl_mem buffer = NEW(clCreateBuffer, open_weft().context, 0, 4, NULL);
  OK(clSetMemObjectDestructorCallback(buffer, print_and_be_cancelled, NULL));
  pthread_t thread;
  void *result;
  OK(pthread_create(&thread, NULL, release_and_end, buffer));
  OK(pthread_join(thread, &result));
  CHECK(result == PTHREAD_CANCELED);
}

static void note_thread(cl_mem buffer, void *thread) { *(pthread_t *)thread = pthread_self(); }

// The caller may hold a lock that its callback takes again.
SCENARIO(callback_on_the_callers_thread) {
  pthread_t thread = 0;
  cl_mem buffer = NEW(clCreateBuffer, open_weft().context, 0, 4, NULL);
  OK(clSetMemObjectDestructorCallback(buffer, note_thread, &thread));
  OK(clReleaseMemObject(buffer));
  CHECK(pthread_equal(thread, pthread_self()));
}

enum { MEETING = 4 };
static pthread_barrier_t meeting;

static void meet(cl_event event, cl_int status, void *device) {
  compute(*(Device *)device, 1);
  pthread_barrier_wait(&meeting);
}

SCENARIO(callbacks_block_and_call_back) {
  Device d = open_weft();
  OK(pthread_barrier_init(&meeting, NULL, MEETING + 1));
  cl_event gate = NEW(clCreateUserEvent, d.context), marker;
  for (int i = 0; i < MEETING; i++) {
    cl_command_queue queue = NEW(clCreateCommandQueue, d.context, d.device, 0);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, meet, &d));
  }
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  pthread_barrier_wait(&meeting);
}

static void use_odd_float_mode(void) {
  fesetround(FE_TOWARDZERO);
#ifdef __x86_64__
  const unsigned flush_to_zero = 0x8040;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_to_zero);
#endif
}

static void change_mode_in_callback(cl_event event, cl_int status, void *data) { use_odd_float_mode(); }

// Each result is computed once by the compiler and once by the kernel, on every thread.
static void check_rounding(Device d) {
  cl_kernel kernel = build_kernel(d,
      "kernel void run(global float4 *p) {"
      "  float4 x = p[get_global_id(0)];"
      "  p[get_global_id(0)] = (float4)(x.x / x.y, 1.0f / 3.0f, x.z * x.w, 0x1p-126f * 0.5f);"
      "}");
  enum { ITEMS = 1 << 16 };
  static union { float f[4]; uint32_t bits[4]; } data[ITEMS];
  for (int i = 0; i < ITEMS; i++) memcpy(data[i].f, (float[]){1, 3, 0x1p-126f, 0.5f}, sizeof data[i]);
  launch(d, kernel, ITEMS, data, sizeof data);
  for (int i = 0; i < ITEMS; i++)
    for (int j = 0; j < 4; j++) EQUAL(j < 2 ? 0x3eaaaaab : 0x400000, data[i].bits[j]);
}

SCENARIO(float_mode) {
  use_odd_float_mode();
  Device d = open_weft();
  check_rounding(d);
  cl_event marker;
  OK(clEnqueueMarker(d.queue, &marker));
  OK(clSetEventCallback(marker, CL_COMPLETE, change_mode_in_callback, NULL));
  OK(clFlush(d.queue));
  check_rounding(d);
  volatile float one = 1, three = 3;
  CHECK(one / three == 0x1.555554p-2f);
}

// This host links the loader, whose names the driver must not call, and closes the driver while Go runs.
SCENARIO(opened_directly) {
  void *driver = dlopen(arguments[0], RTLD_NOW | RTLD_GLOBAL);
  CHECK(driver);
  void *(*find)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
  CHECK(find("clGetPlatformInfo") == dlsym(driver, "clGetPlatformInfo"));
  CHECK(find("clGetPlatformInfo") != clGetPlatformInfo);
  CHECK(!find("clNoSuchCall") && !find(NULL));
  cl_platform_id platform;
  OK(((clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL));
  OK(chdir("/"));
  cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
  cl_context context = NEW(table->clCreateContextFromType, NULL, CL_DEVICE_TYPE_CPU, NULL, NULL);
  OK(dlclose(driver));
  OK(table->clReleaseContext(context));
}

SCENARIO(beside_pocl) {
  const char *names[] = {"Weft", "Portable Computing Language"};
  int first = strcmp(arguments[0], names[0]) != 0;
  Device d[2];
  for (int i = first; i < first + 2; i++) compute(d[i % 2] = open_platform(names[i % 2]), 1);
  for (int i = 0; i < 2; i++) compute(d[i], 2);

  cl_mem foreign = NEW(clCreateBuffer, d[1].context, 0, 4, NULL);
  cl_kernel kernel = build_kernel(d[0], "kernel void run(global int *p) { *p = 1; }");
  EQUAL(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof foreign, &foreign));
  check_fault(d[0]);
}
