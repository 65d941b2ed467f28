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
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return start(&(struct setting){.platform = &platform_handle, .device = &device_handle, .cores = system.dwNumberOfProcessors});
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
