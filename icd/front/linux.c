// Loads the core on Linux, and follows the process through a fork.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

// Go's tables, the handles, the ballast and the first threads need this. Starting with less would leave the host none.
#define CORE_ADDRESS_SPACE_MB (NARROW_HOST ? 768 : 2560)

static char folder[PATH_MAX];
static int32_t start_code;
static call_function *core_call;
static atomic_bool core_was_wanted, forked;
static pthread_once_t facts_once = PTHREAD_ONCE_INIT;

// The loader may have opened us by a relative path, and the host may change directory before it needs the core.
__attribute__((constructor)) static void find_folder(void) {
  Dl_info self;
  if (dladdr(&platform_handle, &self) && realpath(self.dli_fname, folder)) *strrchr(folder, '/') = '\0';
}

// A child has none of Go's threads, and would wait for them forever. Before there are any, it is free to move to
// other processors or set other variables.
static void note_fork(void) {
  forked = core_was_wanted;
  if (!forked) facts_once = (pthread_once_t)PTHREAD_ONCE_INIT, facts.are_settled = false;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

bool is_forked(void) { return forked; }

const struct facts *settled_facts(void) {
  pthread_once(&facts_once, gather_facts);
  return &facts;
}

bool read_variable(const char *name, char *value, size_t room) {
  const char *set = getenv(name);
  return (size_t)snprintf(value, room, "%s", set ? set : "") < room;
}

uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// These are the JIT's steps. SELinux, seccomp filters and systemd's MemoryDenyWriteExecute may each refuse one.
bool allows_executable_memory(void) {
  size_t size = getpagesize();
  void *page = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (page == MAP_FAILED) return false;
  bool allowed = mprotect(page, size, PROT_READ | PROT_WRITE) == 0 && mprotect(page, size, PROT_READ | PROT_EXEC) == 0;
  munmap(page, size);
  return allowed;
}

static bool has_address_space(void) {
  size_t size = (size_t)CORE_ADDRESS_SPACE_MB << 20;
  void *trial = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, size) == 0;
}

static int32_t open_core(const struct setting *setting) {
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
  return start(setting);
}

static void load_core(void) {
  core_was_wanted = true;
  start_code = open_core(&settled_facts()->setting);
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
