// The calls that list the platform and its device. They are answered without the core, by the same rules.
#include <stdio.h>
#include <string.h>

#include "facts.h"

// Built AS_LOADER, the front stands in for the system's loader, and exports every entry point.
#if defined AS_LOADER
#define EXPORT
#elif defined _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

struct handle platform_handle = {dispatch_table, NULL}, device_handle = {dispatch_table, NULL};

int32_t log_error(const char *call, int32_t code, const char *code_name, const char *reason) {
  if (variable_is("WEFT_LOG", "error")) fprintf(stderr, "%s: %s: %s\n", call, code_name, reason);
  return code;
}

static int32_t check_platform(const char *call, void *platform) {
#ifdef AS_LOADER
  if (!platform) return CL_SUCCESS;  // to a loader that means the first platform
#endif
  if (platform == &platform_handle) return CL_SUCCESS;
  return FAIL(call, CL_INVALID_PLATFORM, "the platform is null, released or another kind of object");
}

static int32_t check_list(const char *call, uint32_t room, void **list, uint32_t *count) {
  if (list && room == 0) return FAIL(call, CL_INVALID_VALUE, "the list has room for no entries");
  if (!list && !count) return FAIL(call, CL_INVALID_VALUE, "both the list and its count are null");
  return CL_SUCCESS;
}

static int32_t list_one(struct handle *handle, void **list, uint32_t *count) {
  if (list) *list = handle;
  if (count) *count = 1;
  return CL_SUCCESS;
}

int32_t CL_CALL clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count) {
  int32_t code = check_list(__func__, room, platforms, count);
  return code ? code : list_one(&platform_handle, platforms, count);
}

EXPORT int32_t CL_CALL clIcdGetPlatformIDsKHR(uint32_t room, void **platforms, uint32_t *count) {
  return clGetPlatformIDs(room, platforms, count);
}

int32_t reply(struct query query, const void *bytes, size_t size) {
  if (query.value && query.room < size) return FAIL(query.call, CL_INVALID_VALUE, "there is no room for the answer");
  if (query.value) memcpy(query.value, bytes, size);
  if (query.size) *query.size = size;
  return CL_SUCCESS;
}

int32_t reply_from(struct query query, const struct answer *answers, uint32_t name) {
  for (const struct answer *a = answers; a->bytes; a++)
    if (a->name == name) return reply(query, a->bytes, a->size);
  char reason[64];
  snprintf(reason, sizeof reason, "%#x is not a query of this object", (unsigned)name);
  return FAIL(query.call, CL_INVALID_VALUE, reason);
}

EXPORT int32_t CL_CALL clGetPlatformInfo(void *platform, uint32_t name, size_t room, void *value, size_t *size) {
  int32_t code = check_platform(__func__, platform);
  if (code) return code;
  return reply_from((struct query){__func__, room, value, size}, platform_answers, name);
}

int32_t CL_CALL clUnloadCompiler(void) { return CL_SUCCESS; }

int32_t CL_CALL clGetDeviceIDs(void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count) {
  const uint64_t known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                         CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  int32_t code;
  if ((code = check_platform(__func__, platform)) || (code = check_list(__func__, room, devices, count))) return code;
  if (!(types & known)) return FAIL(__func__, CL_INVALID_DEVICE_TYPE, "that is not a set of device types");
  if (count) *count = 0;
  uint64_t type = device_type();
  if (!type && (code = start_core())) return code;  // the core says what is wrong
  if (types & (CL_DEVICE_TYPE_DEFAULT | type)) return list_one(&device_handle, devices, count);
  if (types & CL_DEVICE_TYPE_GPU)
    return FAIL(__func__, CL_DEVICE_NOT_FOUND, "the device is a CPU; WEFT_DEVICE_TYPE=gpu makes it answer as a GPU");
  return FAIL(__func__, CL_DEVICE_NOT_FOUND, "there is no device of that type");
}

EXPORT void *CL_CALL clGetExtensionFunctionAddress(const char *name) {
  if (!name) return NULL;
  if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return clIcdGetPlatformIDsKHR;
  if (strcmp(name, "clGetPlatformInfo") == 0) return clGetPlatformInfo;  // or ocl-icd skips us in silence
  for (const struct named_function *f = extension_functions; f->name; f++)
    if (strcmp(name, f->name) == 0) return f->address;
  return NULL;
}

void *CL_CALL clGetExtensionFunctionAddressForPlatform(void *platform, const char *name) {
  return platform == &platform_handle ? clGetExtensionFunctionAddress(name) : NULL;
}
