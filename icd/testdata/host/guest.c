// What loading the driver must not do to a process.
#include "host.h"

#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

static void list_devices(void) {
  cl_uint count;
  OK(clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_ALL, 0, NULL, &count));
  EQUAL(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(find_platform("Weft"), CL_DEVICE_TYPE_GPU, 0, NULL, &count));
}

static struct sigaction action_of(int signal) {
  struct sigaction action;
  OK(sigaction(signal, NULL, &action));
  return action;
}

static int status_of(pid_t child) {
  int status;
  EQUAL(child, waitpid(child, &status, 0));
  return status;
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

SCENARIO(sigwait) {
  compute(open_weft(), 1);
  int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGPIPE};
  for (size_t i = 0; i < COUNT(signals); i++) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signals[i]);
    OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
    OK(kill(getpid(), signals[i]));
    usleep(10000);  // time for a thread that does not block the signal to take it
    int got;
    OK(sigwait(&set, &got));
    EQUAL(signals[i], got);
  }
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

static volatile sig_atomic_t ticks;

static void use_much_stack(int signal) {
  volatile char frame[32 << 10];
  for (size_t i = 0; i < sizeof frame; i += 8) frame[i] = -1;
  ticks++;
}

static void *compute_for_many_ticks(void *device) {
  sigset_t none;
  sigemptyset(&none);
  OK(pthread_sigmask(SIG_SETMASK, &none, NULL));
  for (int start = ticks; ticks < start + 500;) compute(*(Device *)device, ticks);
  return NULL;
}

SCENARIO(late_handler) {
  Device d = open_weft();
  signal(SIGALRM, use_much_stack);
  OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
  compute_for_many_ticks(&d);

  sigset_t all;
  sigfillset(&all);
  OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
  pthread_t newcomer;
  OK(pthread_create(&newcomer, NULL, compute_for_many_ticks, &d));
  OK(pthread_join(newcomer, NULL));
}

SCENARIO(signal_ends_a_blocking_call) {
  pid_t child = fork();
  if (child == 0) {
    Device d = open_weft();
    cl_kernel endless = build_kernel(d, "kernel void run(volatile global int *p) { while (*p == 0) {} }");
    ualarm(100000, 0);
    launch(d, endless, 1, &(int){0}, sizeof(int));
  }
  int status = status_of(child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
}

static void exit_quietly(int signal) { _exit(0); }

SCENARIO(host_keeps_its_faults) {
  signal(SIGSEGV, exit_quietly);
  compute(open_weft(), 1);
  *(volatile int *)8 = 1;
  CHECK(false);
}

// With the limit in its argument, in MB, the device either works or says that it cannot.
SCENARIO(address_space) {
  rlim_t limit = (rlim_t)atol(arguments[0]) << 20;
  OK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
  list_devices();
  cl_int code;
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &code);
  if (code == CL_SUCCESS) compute(open_weft(), 1);
  printf("%d\n", code);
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
