// What the rest of the front needs of linux.c or windows.c, besides start_core.
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include "facts.h"

// enter_core makes a call, once start_core has succeeded.
call_function enter_core;

// is_forked reports whether this is the child of a process that had started the core.
bool is_forked(void);

// settled_facts calls gather_facts once, and returns its result. A child that is forked before the core starts
// gathers them again.
const struct facts *settled_facts(void);

// read_variable gives "" for one that is not set. It fails if there is no room for the value.
bool read_variable(const char *name, char *value, size_t room);

// nanoseconds reads the clock that package clock reads.
uint64_t nanoseconds(void);

bool allows_executable_memory(void);

#endif
