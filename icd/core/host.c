//go:build linux || windows

#include "host.h"

// A callback may change the floating-point mode of the thread, which returns to Go.
#define CALL(parameters, function, ...) \
  do { \
    ((void(*) parameters)function)(__VA_ARGS__); \
    use_default_float_mode(); \
  } while (0)

void call_with_object(word function, word object, word user_data) {
  CALL((void *, void *), function, (void *)object, (void *)user_data);
}

void call_with_status(word function, word event, int32_t status, word user_data) {
  CALL((void *, int32_t, void *), function, (void *)event, status, (void *)user_data);
}

void call_with_text(word function, const char *text, word user_data) {
  CALL((const char *, const void *, size_t, void *), function, text, NULL, 0, (void *)user_data);
}

void call_with_bytes(word function, void *bytes) { CALL((void *), function, bytes); }

void call_with_pointers(word function, word queue, uint32_t count, void *pointers, word user_data) {
  CALL((void *, uint32_t, void *, void *), function, (void *)queue, count, pointers, (void *)user_data);
}
