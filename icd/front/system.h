// What call.c needs of linux.c or windows.c, besides start_core.
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include <stdatomic.h>

#include "front.h"

// The exports of the core, once it has started.
extern struct core {
  int32_t (*start)(void *platform, void *device);
  void (*attach)(void);
  int32_t (*call)(uint32_t slot, const word *arguments, word *result);
} core;

// Set in the child of a process that had started the core.
extern atomic_bool forked;

// attach_thread gives the calling thread its Go stack.
void attach_thread(void);

#endif
