// Measures the process's share of the machine on Windows.
#include <stdlib.h>
#include <windows.h>

#include "facts.h"

// A mask covers one group of up to 64 processors. A process that spans several has all of their processors.
static uint32_t count_cores(void) {
  USHORT groups[64], group_count = ARRAYSIZE(groups);
  DWORD_PTR own, all;
  uint32_t cores = 0;
  if (GetProcessGroupAffinity(GetCurrentProcess(), &group_count, groups) && group_count > 1)
    while (group_count) cores += GetActiveProcessorCount(groups[--group_count]);
  else if (GetProcessAffinityMask(GetCurrentProcess(), &own, &all))
    cores = __builtin_popcountll(own);
  return cores ? cores : 1;
}

static uint32_t clock_mhz(void) {
  DWORD mhz, size = sizeof mhz;
  const char *key = "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0";
  return RegGetValueA(HKEY_LOCAL_MACHINE, key, "~MHz", RRF_RT_REG_DWORD, NULL, &mhz, &size) == ERROR_SUCCESS ? mhz : 1000;
}

static uint64_t largest_cache(void) {
  uint64_t largest = 256 << 10;
  DWORD size = 0;
  GetLogicalProcessorInformation(NULL, &size);
  SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
  if (parts && GetLogicalProcessorInformation(parts, &size))
    for (size_t i = 0; i < size / sizeof *parts; i++)
      if (parts[i].Relationship == RelationCache && parts[i].Cache.Size > largest) largest = parts[i].Cache.Size;
  free(parts);
  return largest;
}

uint64_t measure_machine(struct setting *s) {
  s->cores = count_cores(), s->clock_mhz = clock_mhz(), s->cache_size = largest_cache();
  MEMORYSTATUSEX status = {.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}
