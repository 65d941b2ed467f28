// One of several processes that a launcher has bound to processors of their own.
#include "host.h"

#include <dirent.h>
#include <sched.h>

// Prints the processor that it has been given, after checking that no thread of the driver strays from it.
SCENARIO(bound_rank) {
  cpu_set_t given, allowed;
  OK(sched_getaffinity(0, sizeof given, &given));
  EQUAL(1, CPU_COUNT(&given));
  Device d = open_weft();
  compute(d, 7);
  EQUAL(1, INFO(cl_uint, clGetDeviceInfo, d.device, CL_DEVICE_MAX_COMPUTE_UNITS));
  DIR *threads = opendir("/proc/self/task");
  for (struct dirent *thread; (thread = readdir(threads));) {
    OK(sched_getaffinity(atoi(thread->d_name), sizeof allowed, &allowed));
    CHECK(CPU_EQUAL(&given, &allowed));
  }
  closedir(threads);
  printf("%d\n", sched_getcpu());
  close_device(d);
}
