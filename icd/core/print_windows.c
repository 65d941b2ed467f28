#include <stdio.h>

#include "host.h"

bool print_text(const void *text, size_t size) { return fwrite(text, 1, size, stdout) == size && fflush(stdout) == 0; }
