#ifndef WEFT_FLOAT_MODE_H
#define WEFT_FLOAT_MODE_H

#include <stdint.h>

// Go code needs the default floating-point mode, and a host expects its own to be left as it was.
#ifdef __x86_64__
#include <xmmintrin.h>

typedef uint32_t float_mode;

static inline float_mode use_default_float_mode(void) {
  const float_mode standard = 0x1f80, exception_flags = 0x3f;
  float_mode mode = _mm_getcsr();
  if ((mode & ~exception_flags) != standard) _mm_setcsr(standard);
  return mode;
}

static inline void restore_float_mode(float_mode mode) {
  if (_mm_getcsr() != mode) _mm_setcsr(mode);
}
#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode use_default_float_mode(void) {
  float_mode mode;
  fegetenv(&mode);
  fesetenv(FE_DFL_ENV);
  return mode;
}

static inline void restore_float_mode(float_mode mode) { fesetenv(&mode); }
#endif

#endif
