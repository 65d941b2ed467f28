// Loads the core on Windows.
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#include "../core/float_mode.h"
#include "system.h"

#define CORE_NAME L"weft-core.dll"
#define LONGEST_PATH 32768

static int32_t start_code;
static call_function *core_call;

// Go cannot be unloaded, so both libraries are pinned.
static HMODULE pin(const void *address) {
  HMODULE library = NULL;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, address, &library);
  return library;
}

static void *find(HMODULE library, const char *name) { return (void *)GetProcAddress(library, name); }

static int32_t open_core(void) {
  static wchar_t path[LONGEST_PATH + ARRAYSIZE(CORE_NAME)];
  GetModuleFileNameW(pin(&platform_handle), path, LONGEST_PATH);
  wchar_t *name = wcsrchr(path, L'\\');
  wcscpy(name ? name + 1 : path, CORE_NAME);
  HMODULE library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  start_function *start;
  if (!library || !(start = find(library, "weft_start")) || !(core_call = find(library, "weft_call"))) {
    fprintf(stderr, "weft: cannot load %ls: Windows error %lu\n", path, GetLastError());
    return CL_OUT_OF_RESOURCES;
  }
  pin(start);
  return start(&settled_facts()->setting);
}

static BOOL CALLBACK load_core(PINIT_ONCE once, void *argument, void **context) {
  (void)once, (void)argument, (void)context;
  float_mode mode = use_default_float_mode();
  start_code = open_core();
  restore_float_mode(mode);
  return TRUE;
}

int32_t start_core(void) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  InitOnceExecuteOnce(&once, load_core, NULL, NULL);
  return start_code;
}

int32_t enter_core(uint32_t slot, const word *arguments, size_t count, word *result) {
  float_mode mode = use_default_float_mode();
  int32_t code = core_call(slot, arguments, count, result);
  restore_float_mode(mode);
  return code;
}

bool is_forked(void) { return false; }

static BOOL CALLBACK settle_facts(PINIT_ONCE once, void *argument, void **context) {
  (void)once, (void)argument, (void)context;
  gather_facts();
  return TRUE;
}

const struct facts *settled_facts(void) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  InitOnceExecuteOnce(&once, settle_facts, NULL, NULL);
  return &facts;
}

// getenv would miss what a host with another C library has set.
bool read_variable(const char *name, char *value, size_t room) {
  *value = '\0';
  return GetEnvironmentVariableA(name, value, room) < room;
}

uint64_t nanoseconds(void) {
  const uint64_t second = 1000000000;
  LARGE_INTEGER ticks, rate;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return ticks.QuadPart / rate.QuadPart * second + ticks.QuadPart % rate.QuadPart * second / rate.QuadPart;
}

bool allows_executable_memory(void) {
  void *page = VirtualAlloc(NULL, 1, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (!page) return false;
  bool allowed = VirtualProtect(page, 1, PAGE_EXECUTE_READ, &(DWORD){0});
  VirtualFree(page, 0, MEM_RELEASE);
  return allowed;
}
