// What the front and the core agree on.
#ifndef WEFT_BOUNDARY_H
#define WEFT_BOUNDARY_H

#include <stddef.h>
#include <stdint.h>

// An argument or a result of an OpenCL call: all are integers or pointers.
typedef uint64_t word;
_Static_assert(sizeof(void *) == sizeof(word), "the driver needs 64-bit pointers");

// What the core needs to start.
struct setting {
  void *platform, *device;  // their handles
  uint32_t cores;           // how many threads of the process can run at once
  const void *cpus;         // on Linux, the set of processors that the process may use
  size_t cpus_size;
};

// The core exports these as weft_start and weft_call. Both return an error code. A call is named by its slot in
// the dispatch table.
typedef int32_t start_function(const struct setting *setting);
typedef int32_t call_function(uint32_t slot, const word *arguments, size_t count, word *result);

#endif
