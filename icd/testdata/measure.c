// Runs the front's measurements on a made-up machine. Given a folder, it prints the limits of the control groups there.
// Otherwise it prints the processors that the front finds on a machine with 4,096.
#define _GNU_SOURCE
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#include "../front/cgroup.h"
#include "../front/facts.h"

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *set) {
  if (size < CPU_ALLOC_SIZE(4096)) return errno = EINVAL, -1;
  CPU_ZERO_S(size, set);
  CPU_SET_S(thread ? 4095 : 3, size, set);
  return 0;
}

int main(int count, char **arguments) {
  if (count > 1) {
    struct limits limits = read_cgroup_limits(arguments[1]);
    printf("%" PRIu64 " %" PRIu64 "\n", limits.cores, limits.memory);
    return 0;
  }
  struct setting setting;
  measure_machine(&setting);
  for (size_t cpu = 0; cpu < 8 * setting.cpus_size; cpu++)
    if (CPU_ISSET_S(cpu, setting.cpus_size, (const cpu_set_t *)setting.cpus)) printf("%zu\n", cpu);
}
