// Finds the processor's model, and whether it has what the JIT needs.
#include <string.h>

#include "facts.h"
#include "isa.gen.h"

#if defined __x86_64__ || defined __i386__
#include <cpuid.h>

struct registers {
  unsigned a, b, c, d;
};

// A leaf that the processor lacks reads as zeros.
static struct registers read_leaf(unsigned leaf) {
  struct registers r = {0};
  __get_cpuid_count(leaf, 0, &r.a, &r.b, &r.c, &r.d);
  return r;
}

// The brand string is padded with spaces, at either end.
static void read_model(struct processor *p) {
  struct registers brand[] = {read_leaf(0x80000002), read_leaf(0x80000003), read_leaf(0x80000004), {0}};
  const char *text = (const char *)brand;
  strcpy(p->model, text + strspn(text, " "));
  for (size_t length = strlen(p->model); length && p->model[length - 1] == ' ';) p->model[--length] = '\0';
}
#endif

#if defined __x86_64__
// saves_registers reports whether the system keeps these parts of the state across a switch of threads.
static bool saves_registers(struct registers basic, unsigned parts) {
  if (!(basic.c & bit_OSXSAVE)) return false;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return (saved & parts) == parts;
}

static void note_missing(struct processor *p, const char *feature) {
  strcat(p->obstacle, *p->obstacle ? ", " : "this CPU lacks ");
  strcat(p->obstacle, feature);
}

struct processor identify_processor(void) {
  enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
  struct registers basic = read_leaf(1), more = read_leaf(7), extended = read_leaf(0x80000001);
  bool ymm = saves_registers(basic, YMM_STATE), zmm = saves_registers(basic, ZMM_STATE);
  struct {
    bool AVX, AVX2, FMA, F16C, BMI1, BMI2, POPCNT, LZCNT, AVX512F, AVX512VL, AVX512CD, AVX512BW, AVX512DQ;
  } has = {
      .AVX = ymm && basic.c & bit_AVX, .AVX2 = ymm && more.b & bit_AVX2, .FMA = ymm && basic.c & bit_FMA,
      .F16C = basic.c & bit_F16C, .BMI1 = more.b & bit_BMI, .BMI2 = more.b & bit_BMI2,
      .POPCNT = basic.c & bit_POPCNT, .LZCNT = extended.c & bit_LZCNT,
      .AVX512F = zmm && more.b & bit_AVX512F, .AVX512VL = more.b & bit_AVX512VL, .AVX512CD = more.b & bit_AVX512CD,
      .AVX512BW = more.b & bit_AVX512BW, .AVX512DQ = more.b & bit_AVX512DQ,
  };
  struct processor p = {.baseline_bytes = AVX2_BYTES, .best_bytes = AVX512_BYTES};
  read_model(&p);
#define REQUIRE(feature) if (!has.feature) note_missing(&p, #feature);
  AVX2_FEATURES(REQUIRE)
#define PREFER(feature) if (!has.feature) p.best_bytes = AVX2_BYTES;
  AVX512_FEATURES(PREFER)
  return p;
}
#elif defined __aarch64__
// Arm's processors have no brand string, and generated code keeps to Armv8.0.
struct processor identify_processor(void) { return (struct processor){.baseline_bytes = NEON_BYTES, .best_bytes = NEON_BYTES}; }
#else
struct processor identify_processor(void) {
  struct processor p = {.obstacle = "no JIT for this architecture"};
#ifdef __i386__
  read_model(&p);
#endif
  return p;
}
#endif
