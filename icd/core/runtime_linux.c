// Starts Go's runtime as a guest. Package entry keeps it from starting when the library is loaded.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest.h"

// A row of the runtime's table of signals.
struct go_signal {
  int32_t flags;
  const char *name;
  size_t name_length;
};

static void (*start_runtime)(int count, char **arguments);
static struct go_signal *go_signals;
static char **start_vector;
atomic_bool runtime_is_up;

__attribute__((visibility("hidden"))) void weft_loaded(void (*start)(int, char **), struct go_signal *signals) {
  start_runtime = start, go_signals = signals;
}

static bool concerns_weft(const char *variable) {
  static const char *const prefixes[] = {"WEFT_", "HOME=", "XDG_CACHE_HOME="};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0) return true;
  return false;
}

// The vector is laid out as the kernel does for a new program: arguments, environment, facts. Go gets none of the
// host's GO variables, and never preempts by a signal.
static bool make_start_vector(uint32_t cores) {
  static const unsigned long facts[] = {AT_PAGESZ, AT_HWCAP, AT_HWCAP2, AT_SYSINFO_EHDR, AT_RANDOM, AT_SECURE, AT_NULL};
  static char processors[32];
  snprintf(processors, sizeof processors, "GOMAXPROCS=%u", cores);
  char *head[] = {"weft", NULL, processors, "GODEBUG=asyncpreemptoff=1"};
  size_t variables = 0;
  while (environ && environ[variables]) variables++;
  if (!(start_vector = malloc(sizeof head + (variables + 1) * sizeof *environ + 2 * sizeof facts))) return false;
  char **next = mempcpy(start_vector, head, sizeof head);
  for (size_t i = 0; i < variables; i++)
    if (concerns_weft(environ[i])) *next++ = environ[i];
  *next++ = NULL;
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) *next++ = (char *)facts[i], *next++ = (char *)getauxval(facts[i]);
  return true;
}

// Each of Go's threads unblocks what its table marks, SIGCHLD, SIGPROF and SIGRTMIN among it, by a system call that
// nothing can intercept. The signals just below SIGRTMIN are the C library's, and must reach every thread.
static void boot(void) {
  for (int signal = 1; signal < NSIG; signal++)
    if (!is_caught_fault(signal) && (signal < __SIGRTMIN || signal >= SIGRTMIN)) go_signals[signal].flags = 0;
  start_runtime(1, start_vector);
}

static int32_t refuse(int32_t code, const char *reason) {
  fprintf(stderr, "weft: %s\n", reason);
  return code;
}

start_function weft_start;

int32_t weft_start(const struct setting *setting) {
  static atomic_flag started = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&started)) return refuse(CL_OUT_OF_RESOURCES, "another copy of the driver in this process has the device");
  if (!refill_ballast() || !make_start_vector(setting->cores)) return refuse(CL_OUT_OF_HOST_MEMORY, "out of memory");
  struct rlimit files;  // Go raises the limit, which would break a host that uses select
  getrlimit(RLIMIT_NOFILE, &files);
  if (!start_messengers(setting->cores) || !start_go_threads(setting, boot))
    return refuse(CL_OUT_OF_RESOURCES, "cannot start a thread; raise the limit (ulimit -u)");
  word result;
  int32_t code = weft_call(SLOT_START, &(word){(uintptr_t)setting}, 1, &result);
  runtime_is_up = true;
  setrlimit(RLIMIT_NOFILE, &files);
  return code;
}
