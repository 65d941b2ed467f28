#ifndef WEFT_CGROUP_H
#define WEFT_CGROUP_H

#include <stdint.h>

// Each is UINT64_MAX if there is no limit.
struct limits {
  uint64_t cores;  // a quota of processor time, rounded up
  uint64_t memory;
};

// read_cgroup_limits returns the tightest limits of the process's control groups and those above them. top goes
// before every path, and is "" but in tests.
struct limits read_cgroup_limits(const char *top);

// read_number returns the number after the first label that starts a line of a file, or else the fallback.
uint64_t read_number(const char *folder, const char *name, const char *label, uint64_t fallback);

#endif
