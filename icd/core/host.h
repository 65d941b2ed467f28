// Calls from the core to the host.
#include <stdbool.h>
#include <stddef.h>

#include "boundary.h"

void call_with_object(word function, word object, word user_data);
void call_with_status(word function, word event, int32_t status, word user_data);
void call_with_text(word function, const char *text, word user_data);
void call_with_bytes(word function, void *bytes);
void call_with_pointers(word function, word queue, uint32_t count, void *pointers, word user_data);
void fail_at_exit(int status);
void say_at_exit(const char *text);
// print_text writes to the standard output, after the host's own text. It returns whether all was written.
bool print_text(const void *text, size_t size);
