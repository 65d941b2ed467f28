// Loads the core on Linux.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "system.h"

// Go's tables, the handles, the ballast and the first threads need this. Starting with less would leave the host none.
#define CORE_ADDRESS_SPACE_MB 2048

static char folder[PATH_MAX];
static int32_t start_code;
static call_function *core_call;
static atomic_bool forked;

// The loader may have opened us by a relative path, and the host may change directory before it needs the core.
__attribute__((constructor)) static void find_folder(void) {
  Dl_info self;
  if (dladdr(&platform_handle, &self) && realpath(self.dli_fname, folder)) *strrchr(folder, '/') = '\0';
}

// A child has none of Go's threads, and would wait for them forever.
static void note_fork(void) { forked = true; }

bool is_forked(void) { return forked; }

static bool has_address_space(void) {
  size_t size = (size_t)CORE_ADDRESS_SPACE_MB << 20;
  void *trial = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, size) == 0;
}

static int32_t open_core(void) {
  if (!has_address_space()) {
    fprintf(stderr, "weft: cannot reserve %d MB of address space; raise the limit (ulimit -v)\n", CORE_ADDRESS_SPACE_MB);
    return CL_OUT_OF_HOST_MEMORY;
  }
  char path[sizeof folder + sizeof "/libweft-core.so"];
  snprintf(path, sizeof path, "%s/libweft-core.so", folder);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  start_function *start;
  if (!library || !(start = dlsym(library, "weft_start")) || !(core_call = dlsym(library, "weft_call"))) {
    fprintf(stderr, "weft: %s\n", dlerror());
    return CL_OUT_OF_RESOURCES;
  }
  static cpu_set_t cpus;
  sched_getaffinity(getpid(), sizeof cpus, &cpus);
  static struct setting setting;
  setting = (struct setting){&platform_handle, &device_handle, CPU_COUNT(&cpus), &cpus, sizeof cpus};
  return start(&setting);
}

static void load_core(void) {
  pthread_atfork(NULL, NULL, note_fork);
  start_code = open_core();
}

int32_t start_core(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (forked) return CL_OUT_OF_RESOURCES;
  pthread_once(&once, load_core);
  return start_code;
}

int32_t enter_core(uint32_t slot, const word *arguments, size_t count, word *result) {
  return core_call(slot, arguments, count, result);
}
