// The calls that ask about the root device. They are answered without the core.
#include <string.h>

#include "system.h"

#define REPLY(type, value) reply(query, &(type){value}, sizeof(type))

int32_t describe_device(const char *call, uint32_t name, size_t room, void *value, size_t *size) {
  const struct facts *known = settled_facts();
  int32_t code = known->has_wrong_variable ? start_core() : CL_SUCCESS;
  if (code) return code;
  const struct setting *s = &known->setting;
  struct query query = {call, room, value, size};
  switch (name) {
    case CL_DEVICE_TYPE: return REPLY(uint64_t, s->device_type);
    case CL_DEVICE_NAME: return reply(query, s->name, strlen(s->name) + 1);
    case CL_DEVICE_PLATFORM: return REPLY(void *, &platform_handle);
    case CL_DEVICE_PARENT_DEVICE: return REPLY(void *, NULL);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return REPLY(uint32_t, s->compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return REPLY(uint32_t, s->clock_mhz);
    case CL_DEVICE_SVM_CAPABILITIES: return REPLY(uint64_t, NARROW_HOST ? 0 : SVM_CAPABILITIES);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return REPLY(uint64_t, s->global_memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return REPLY(uint64_t, s->max_allocation);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return REPLY(uint64_t, s->cache_size);
  }
  if (lane_bytes(name)) return REPLY(uint32_t, s->vector_bytes ? s->vector_bytes / lane_bytes(name) : 1);
  return reply_from(query, device_answers, name);
}

int32_t read_both_timers(const char *call, uint64_t *device_time, uint64_t *host_time) {
  if (!device_time || !host_time) return FAIL(call, CL_INVALID_VALUE, "a timestamp's address is null");
  uint64_t now = nanoseconds();
  *device_time = now, *host_time = now;
  return CL_SUCCESS;
}

int32_t read_timer(const char *call, uint64_t *time) { return read_both_timers(call, time, time); }

int32_t do_nothing(const char *call) {
  (void)call;
  return CL_SUCCESS;
}
