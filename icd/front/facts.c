// Gathers the facts by the rules of packages opencl and exec, which have them in Go for programs without C.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa.gen.h"
#include "system.h"

enum { LONGEST_VALUE = 64 };

struct facts facts;

bool variable_is(const char *name, const char *value) {
  char set[LONGEST_VALUE];
  return read_variable(name, set, sizeof set) && strcmp(set, value) == 0;
}

// chooses reports whether a variable has the other of its two values.
static bool chooses(const char *name, const char *usual, const char *other) {
  if (variable_is(name, other)) return true;
  if (!variable_is(name, "") && !variable_is(name, usual)) facts.has_wrong_variable = true;
  return false;
}

uint64_t device_type(void) {
  if (facts.are_settled) return facts.setting.device_type;
  if (variable_is("WEFT_DEVICE_TYPE", "gpu")) return CL_DEVICE_TYPE_GPU;
  return variable_is("WEFT_DEVICE_TYPE", "") || variable_is("WEFT_DEVICE_TYPE", "cpu") ? CL_DEVICE_TYPE_CPU : 0;
}

static uint32_t count_compute_units(uint32_t cores) {
  char text[LONGEST_VALUE];
  if (!read_variable("WEFT_THREADS", text, sizeof text)) {
    facts.has_wrong_variable = true;
  } else if (*text) {
    const char *digits = text + (*text == '+');
    unsigned long threads = strtoul(digits, NULL, 10);
    if (!digits[strspn(digits, "0123456789")] && threads >= 1 && threads <= MAX_THREADS) return threads;
    facts.has_wrong_variable = true;
  }
  return cores < MAX_THREADS ? cores : MAX_THREADS;
}

static void divide_memory(struct setting *s, uint64_t memory) {
  if (NARROW_HOST && memory > NARROW_HOST_MEMORY) memory = NARROW_HOST_MEMORY;
  s->global_memory = memory / 4 * 3 >> 20 << 20;
  if (s->global_memory < LEAST_MAX_ALLOCATION) s->global_memory = LEAST_MAX_ALLOCATION;
  for (s->max_allocation = LEAST_MAX_ALLOCATION; s->max_allocation <= s->global_memory / 4;) s->max_allocation *= 2;
}

static const char *reason_to_interpret(const struct processor *processor) {
  if (chooses("WEFT_ENGINE", "jit", "interp")) return "selected";
  if (*processor->obstacle) return processor->obstacle;
  return allows_executable_memory() ? NULL : "the system forbids executable memory";
}

static void choose_engine(struct setting *s) {
  struct processor processor = identify_processor();
  const char *reason = reason_to_interpret(&processor);
  s->interprets = reason != NULL;
  s->keeps_to_baseline = chooses("WEFT_ISA", "avx512", "avx2");
  s->vector_bytes = s->interprets ? 0 : s->keeps_to_baseline ? processor.baseline_bytes : processor.best_bytes;
  int length = snprintf(s->name, sizeof s->name, PLATFORM_NAME " CPU%s%s", *processor.model ? " on " : "", processor.model);
  if (reason) snprintf(s->name + length, sizeof s->name - length, " (interpreter: %s)", reason);
}

void gather_facts(void) {
  struct setting *s = &facts.setting;
  *s = (struct setting){.platform = &platform_handle, .device = &device_handle, .device_type = device_type()};
  facts.has_wrong_variable = !s->device_type;
  divide_memory(s, measure_machine(s));
  s->compute_units = count_compute_units(s->cores);
  choose_engine(s);
  facts.are_settled = true;
}
