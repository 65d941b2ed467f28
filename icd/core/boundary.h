// What the front and the core agree on.
#ifndef WEFT_BOUNDARY_H
#define WEFT_BOUNDARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An argument or a result of an OpenCL call: all are integers or pointers.
typedef uint64_t word;

// Whether the host's pointers are narrower than the device's.
#define NARROW_HOST (UINTPTR_MAX < UINT64_MAX)

// How the entry points and the host's callbacks are called.
#ifdef _WIN32
#define CL_CALL __stdcall
#else
#define CL_CALL
#endif

// What the core needs to start, and what the front has told the host about the device.
struct setting {
  void *platform, *device;  // their handles
  uint32_t cores;           // how many threads of the process can run at once
  const void *cpus;         // on Linux, the set of processors that the process may use
  size_t cpus_size;

  uint64_t device_type, global_memory, max_allocation, cache_size;
  uint32_t compute_units, clock_mhz, vector_bytes;
  bool interprets, keeps_to_baseline;
  char name[256];
};

// The core exports these as weft_start and weft_call. Both return an error code. A call is named by its slot in
// the dispatch table.
typedef int32_t start_function(const struct setting *setting);
typedef int32_t call_function(uint32_t slot, const word *arguments, size_t count, word *result);

#endif
