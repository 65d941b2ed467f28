// What call.c needs of linux.c or windows.c, besides start_core.
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include "front.h"

// enter_core makes a call, once start_core has succeeded.
call_function enter_core;

// is_forked reports whether this is the child of a process that had started the core.
bool is_forked(void);

#endif
