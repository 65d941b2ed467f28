#include <stdlib.h>
#include <unistd.h>

#include "errands.h"

static pid_t failed_process; // a forked child inherits the handler, but has done nothing wrong

// The C library lets a handler exit again, and then goes on with the other handlers.
static void replace_success(int status, void *failure) {
  if (status == 0 && getpid() == failed_process) exit((int)(intptr_t)failure);
}

void fail_at_exit(int status) {
  failed_process = getpid();
  on_exit(replace_success, (void *)(intptr_t)status);
}
