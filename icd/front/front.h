#ifndef WEFT_FRONT_H
#define WEFT_FRONT_H

#include <stdbool.h>
#include <stddef.h>

#include "../core/boundary.h"
#include "../core/constants.gen.h"

// The loader finds a driver through the first word of a handle. cl_khr_icd 2.0 reserves the second.
struct handle {
  void *const *dispatch;
  void *reserved;
};

// entry_points.gen.c
extern void *const dispatch_table[];

// extension_functions ends with a null name.
extern const struct named_function {
  const char *name;
  void *address;
} extension_functions[];

// platform.c
extern struct handle platform_handle, device_handle;
int32_t clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count);
int32_t clGetPlatformInfo(void *platform, uint32_t name, size_t room, void *value, size_t *size);
int32_t clGetDeviceIDs(void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count);
void *clGetExtensionFunctionAddress(const char *name);
void *clGetExtensionFunctionAddressForPlatform(void *platform, const char *name);

// log_error returns code, and prints it with its reason if WEFT_LOG asks for that.
int32_t log_error(const char *call, int32_t code, const char *code_name, const char *reason);
#define FAIL(call, code, reason) log_error(call, code, #code, reason)

// call.c, and linux.c or windows.c
int32_t start_core(void);
int32_t call_for_code(const char *name, uint32_t slot, const word *arguments, size_t count);
void *call_for_pointer(const char *name, uint32_t slot, const word *arguments, size_t count, int32_t *code);

#endif
