// An errand is what the core needs done in the host's world: a call of its functions, or a write to its files.
#ifndef WEFT_ERRANDS_H
#define WEFT_ERRANDS_H

#include <stdbool.h>

#include "boundary.h"

enum errand_kind {
  CALL_WITH_OBJECT,    // object, user data
  CALL_WITH_STATUS,    // event, status, user data
  CALL_WITH_TEXT,      // text, user data
  CALL_WITH_BYTES,     // bytes
  CALL_WITH_POINTERS,  // queue, count, pointers, user data
  WRITE_OUTPUT,        // text, size
  WRITE_ERROR,         // text, size
};

struct errand {
  enum errand_kind kind;
  bool failed;
  word function;
  word words[4];
};

void run_errand(struct errand *errand);

// print_text writes to the standard output or error, after the host's own text. It returns whether all was written.
bool print_text(bool is_error, const void *text, size_t size);

void fail_at_exit(int status);
void say_at_exit(const char *text);

#endif
