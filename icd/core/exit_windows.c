#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "errands.h"

static int failure;

// Windows does not tell a library with what status the process is ending, so this replaces any.
static void replace_status(void) {
  fflush(NULL);
  TerminateProcess(GetCurrentProcess(), failure);
}

void fail_at_exit(int status) {
  failure = status;
  atexit(replace_status);
}
