// Loads the core on Linux, without harm to the host.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "system.h"

// Go aborts the process if it cannot reserve its address space. This covers that, the handles and the first threads.
#define CORE_ADDRESS_SPACE_MB 2048

static char folder[PATH_MAX];
static int32_t start_code;

// The loader may have opened us by a relative path, and the host may change directory before it needs the core.
__attribute__((constructor)) static void find_folder(void) {
  Dl_info self;
  if (dladdr(&platform_handle, &self) && realpath(self.dli_fname, folder)) *strrchr(folder, '/') = '\0';
}

// A child has none of Go's threads, and would wait for them forever.
static void note_fork(void) { forked = true; }

static sigset_t block_signals(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  return before;
}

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
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library || !(core.start = dlsym(library, "weft_start")) || !(core.attach = dlsym(library, "weft_attach")) ||
      !(core.call = dlsym(library, "weft_call"))) {
    fprintf(stderr, "weft: %s\n", dlerror());
    return CL_OUT_OF_RESOURCES;
  }
  return core.start(&platform_handle, &device_handle);
}

// Go's threads inherit the signal mask and the floating-point mode of this one, and Go raises the limit on
// open files, which would break a host that uses select.
static void load_core(void) {
  pthread_atfork(NULL, NULL, note_fork);
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  sigset_t mask = block_signals();
  float_mode mode = use_default_float_mode();
  start_code = open_core();
  restore_float_mode(mode);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  setrlimit(RLIMIT_NOFILE, &files);
}

int32_t start_core(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (forked) return CL_OUT_OF_RESOURCES;
  pthread_once(&once, load_core);
  return start_code;
}

// The Go stack has no room for a signal handler until the thread is attached. Afterwards the thread must be
// able to take a kernel's faults, and Go's requests to yield.
void attach_thread(void) {
  static const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGURG};
  sigset_t mask = block_signals();
  core.attach();
  for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) sigdelset(&mask, needed[i]);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
