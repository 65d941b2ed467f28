// Tells a write barrier from a wild pointer. An incremental collector makes pages of its heap read-only, and its
// handler notes who writes there and lets them. None of our memory is mapped so, and constants are mapped from files.
#define _GNU_SOURCE
#include <inttypes.h>
#include <stdio.h>
#include <ucontext.h>

#include "guest.h"

static bool is_jump_into_data(uintptr_t address, const ucontext_t *context) {
  enum { LONGEST_INSTRUCTION = 15 };
#if defined __x86_64__
  uintptr_t pc = context->uc_mcontext.gregs[REG_RIP];
#elif defined __i386__
  uintptr_t pc = context->uc_mcontext.gregs[REG_EIP];
#else
  uintptr_t pc = context->uc_mcontext.pc;
#endif
  return address - pc < LONGEST_INSTRUCTION;
}

// This runs in a signal handler, but Go's threads hold no lock of the C library when they fault.
enum barrier barrier_at(const siginfo_t *fault, const void *context) {
  uintptr_t address = (uintptr_t)fault->si_addr, start = 0, end = 0;
  if (fault->si_signo != SIGSEGV || fault->si_code != SEGV_ACCERR || is_jump_into_data(address, context)) return NO_BARRIER;
  FILE *maps = fopen("/proc/thread-self/maps", "re");
  if (!maps) return NO_BARRIER;
  uint64_t inode = 0;
  char rights[5] = "";
  const char *line = "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %" SCNu64 "%*[^\n]";
  while (end <= address && fscanf(maps, line, &start, &end, rights, &inode) == 4) continue;
  fclose(maps);
  if (address < start || address >= end || inode != 0 || rights[0] != 'r' || rights[2] == 'x') return NO_BARRIER;
  return rights[1] == 'w' ? BARRIER_LIFTED : BARRIER_IN_PLACE;  // another thread may have met it first
}
