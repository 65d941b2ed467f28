//go:build linux || windows

#include "errands.h"

#include "float_mode.h"

#define CALL(parameters, ...) ((void(CL_CALL *) parameters)(uintptr_t)errand->function)(__VA_ARGS__)
#define POINTER(i) ((void *)(uintptr_t)errand->words[i])

void run_errand(struct errand *errand) {
  float_mode mode = use_default_float_mode();
  switch (errand->kind) {
    case CALL_WITH_OBJECT:
      CALL((void *, void *), POINTER(0), POINTER(1));
      break;
    case CALL_WITH_STATUS:
      CALL((void *, int32_t, void *), POINTER(0), errand->words[1], POINTER(2));
      break;
    case CALL_WITH_TEXT:
      CALL((const char *, const void *, size_t, void *), POINTER(0), NULL, 0, POINTER(1));
      break;
    case CALL_WITH_BYTES:
      CALL((void *), POINTER(0));
      break;
    case CALL_WITH_POINTERS:
      CALL((void *, uint32_t, void *, void *), POINTER(0), errand->words[1], POINTER(2), POINTER(3));
      break;
    case WRITE_OUTPUT:
    case WRITE_ERROR:
      errand->failed = !print_text(errand->kind == WRITE_ERROR, POINTER(0), errand->words[1]);
      break;
  }
  restore_float_mode(mode);
}
