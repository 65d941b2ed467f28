#include <stdio.h>

#include "errands.h"

bool print_text(bool is_error, const void *text, size_t size) {
  FILE *stream = is_error ? stderr : stdout;
  return fwrite(text, 1, size, stream) == size && fflush(stream) == 0;
}
