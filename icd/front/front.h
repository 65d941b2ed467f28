#ifndef WEFT_FRONT_H
#define WEFT_FRONT_H

#include <stdbool.h>
#include <stddef.h>

#include "../core/boundary.h"
#include "../core/constants.gen.h"
#include "device.gen.h"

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

// answers.gen.c has the answers that are the same everywhere. Each list ends with null bytes.
extern const struct answer {
  uint32_t name;
  size_t size;
  const void *bytes;
} platform_answers[], device_answers[];

// platform.c
extern struct handle platform_handle, device_handle;
int32_t CL_CALL clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count);
int32_t CL_CALL clGetPlatformInfo(void *platform, uint32_t name, size_t room, void *value, size_t *size);
int32_t CL_CALL clGetDeviceIDs(void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count);
int32_t CL_CALL clUnloadCompiler(void);
void *CL_CALL clGetExtensionFunctionAddress(const char *name);
void *CL_CALL clGetExtensionFunctionAddressForPlatform(void *platform, const char *name);

// A query is where the host wants an answer.
struct query {
  const char *call;
  size_t room;
  void *value;
  size_t *size;
};

int32_t reply(struct query query, const void *bytes, size_t size);
int32_t reply_from(struct query query, const struct answer *answers, uint32_t name);

// device.c answers the calls on the root device. It is never freed, so its references go uncounted.
int32_t describe_device(const char *call, uint32_t name, size_t room, void *value, size_t *size);
int32_t read_timer(const char *call, uint64_t *time);
int32_t read_both_timers(const char *call, uint64_t *device_time, uint64_t *host_time);
int32_t do_nothing(const char *call);

// log_error returns code, and prints it with its reason if WEFT_LOG asks for that.
int32_t log_error(const char *call, int32_t code, const char *code_name, const char *reason);
#define FAIL(call, code, reason) log_error(call, code, #code, reason)

// call.c, and linux.c or windows.c
int32_t start_core(void);
int32_t call_for_code(const char *name, uint32_t slot, const word *arguments, size_t count);
void *call_for_pointer(const char *name, uint32_t slot, const word *arguments, size_t count, int32_t *code);

#endif
