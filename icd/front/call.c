// Calls the core.
#include "system.h"

static int32_t call_core(const char *name, uint32_t slot, const word *arguments, size_t count, word *result) {
  if (is_forked())
    return FAIL(name, CL_OUT_OF_RESOURCES,
                "the process was forked after it used the device; fork first, or start a new program");
  int32_t code = start_core();
  return code ? code : enter_core(slot, arguments, count, result);
}

int32_t call_for_code(const char *name, uint32_t slot, const word *arguments, size_t count) {
  word unused;
  return call_core(name, slot, arguments, count, &unused);
}

void *call_for_pointer(const char *name, uint32_t slot, const word *arguments, size_t count, int32_t *code) {
  word result = 0;
  int32_t status = call_core(name, slot, arguments, count, &result);
  if (code) *code = status;
  return (void *)(uintptr_t)result;
}
