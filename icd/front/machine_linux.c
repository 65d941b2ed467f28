// Measures the process's share of the machine on Linux.
#define _GNU_SOURCE
#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup.h"
#include "facts.h"

#define FIRST_CPU "/sys/devices/system/cpu/cpu0"

// The kernel refuses a set that is smaller than its own, and one cpu_set_t holds only 1,024. Linux stops at 8,192.
static cpu_set_t cpus[32768 / CPU_SETSIZE];

static void add_cpus_of(pid_t thread) {
  static cpu_set_t own[sizeof cpus / sizeof *cpus];
  if (sched_getaffinity(thread, sizeof own, own) == 0) CPU_OR_S(sizeof cpus, cpus, cpus, own);
}

// An affinity belongs to a thread, and OpenMP pins each of its own, the main one too.
static uint32_t count_cpus(void) {
  memset(cpus, 0, sizeof cpus);
  add_cpus_of(0);
  DIR *threads = opendir("/proc/self/task");
  if (threads) {
    for (struct dirent *thread; (thread = readdir(threads));) add_cpus_of(atoi(thread->d_name));
    closedir(threads);
  }
  int count = CPU_COUNT_S(sizeof cpus, cpus);
  return count ? count : 1;
}

static uint32_t clock_mhz(void) {
  uint64_t khz = read_number(FIRST_CPU, "cpufreq/cpuinfo_max_freq", "", 0);
  return khz ? khz / 1000 : read_number("/proc", "cpuinfo", "cpu MHz\t\t:", 1000);
}

uint64_t measure_machine(struct setting *s) {
  struct limits limits = read_cgroup_limits("");
  uint32_t count = count_cpus();
  s->cores = count < limits.cores ? count : limits.cores;
  s->cpus = cpus, s->cpus_size = sizeof cpus;
  s->clock_mhz = clock_mhz();
  s->cache_size = read_number(FIRST_CPU, "cache/index3/size", "", read_number(FIRST_CPU, "cache/index2/size", "", 256)) << 10;
  uint64_t memory = read_number("/proc", "meminfo", "MemTotal:", 4 << 20) << 10;
  return memory < limits.memory ? memory : limits.memory;
}
