// What the device's answers depend on: the machine, the process's share of it, and the WEFT_ variables.
#ifndef WEFT_FACTS_H
#define WEFT_FACTS_H

#include <stdatomic.h>

#include "front.h"

// facts.c
extern struct facts {
  struct setting setting;
  bool has_wrong_variable;  // the core says which, when it starts
  atomic_bool are_settled;
} facts;

void gather_facts(void);
bool variable_is(const char *name, const char *value);

// device_type does not settle the facts, so a host may still set variables after it has listed the devices. It
// returns 0 if WEFT_DEVICE_TYPE is wrong.
uint64_t device_type(void);

// machine_linux.c or machine_windows.c. measure_machine sets the cores, cpus, cache_size and clock_mhz, and returns
// the bytes of memory that the process may use. Where the system does not say, a modest figure stands in.
uint64_t measure_machine(struct setting *setting);

// processor.c
struct processor {
  char model[64];           // or ""
  char obstacle[128];       // why the JIT cannot run on it, or ""
  uint32_t baseline_bytes;  // of a vector register, in the least instruction set that the JIT needs
  uint32_t best_bytes;      // and in the best that it can use here
};

struct processor identify_processor(void);

#endif
