// Calls the core, in the floating-point mode that Go needs.
#include "system.h"

struct core core;
atomic_bool forked;
static _Thread_local bool attached;

static int32_t call_core(const char *name, uint32_t slot, const word *arguments, word *result) {
  if (forked)
    return FAIL(name, CL_OUT_OF_RESOURCES,
                "the process was forked after it used the device; fork first, or start a new program");
  bool first = !attached;
  if (first && start_core()) return start_core();
  float_mode mode = use_default_float_mode();
  if (first) attach_thread();
  attached = true;
  int32_t code = core.call(slot, arguments, result);
  restore_float_mode(mode);
  return code;
}

int32_t call_for_code(const char *name, uint32_t slot, const word *arguments) {
  word unused;
  return call_core(name, slot, arguments, &unused);
}

void *call_for_pointer(const char *name, uint32_t slot, const word *arguments, int32_t *code) {
  word result = 0;
  int32_t status = call_core(name, slot, arguments, &result);
  if (code) *code = status;
  return (void *)result;
}
