// Many objects and many threads.
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>

SCENARIO(many_buffers) {
  enum { BUFFERS = 200000 };
  static cl_mem buffers[BUFFERS];
  Device d = open_weft();
  for (int i = 0; i < BUFFERS; i++) buffers[i] = NEW(clCreateBuffer, d.context, CL_MEM_COPY_HOST_PTR, sizeof i, &i);
  CHECK(count_mappings("") < 5000);
  compute(d, 1);
  for (int i = 0; i < BUFFERS; i++) {
    int value;
    OK(clEnqueueReadBuffer(d.queue, buffers[i], CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    EQUAL(i, value);
    OK(clReleaseMemObject(buffers[i]));
  }
}

static Device shared;
static atomic_int rounds;
static atomic_bool stop;

// Rounds take turns with a context of their own, a queue of their own, and the queue of all.
static void *run_round(void *unused) {
  int round = rounds++;
  Device d = shared;
  if (round % 3 == 0) d = open_weft();
  if (round % 3 == 1) d.queue = NEW(clCreateCommandQueue, d.context, d.device, CL_QUEUE_PROFILING_ENABLE);
  compute(d, round % 5000);
  if (round % 3 == 0) close_device(d);
  if (round % 3 == 1) OK(clReleaseCommandQueue(d.queue));
  return NULL;
}

// Some rounds get a new thread, as in a host with no pool.
static void *run_rounds(void *unused) {
  while (!stop) {
    for (int i = 0; i < 10; i++) run_round(NULL);
    pthread_t visitor;
    OK(pthread_create(&visitor, NULL, run_round, NULL));
    OK(pthread_join(visitor, NULL));
  }
  return NULL;
}

// Works for the seconds in its argument, and prints a line of what the process holds at each twentieth of them.
SCENARIO(many_threads) {
  shared = open_weft();
  pthread_t threads[16];
  for (size_t i = 0; i < COUNT(threads); i++) OK(pthread_create(&threads[i], NULL, run_rounds, NULL));
  for (int sample = 0; sample < 20; sample++) {
    usleep(atof(arguments[0]) * 1e6 / 20);
    printf("%d %ld %d %ld\n", rounds, status_field("VmRSS:"), count_mappings(""), status_field("Threads:"));
  }
  stop = true;
  for (size_t i = 0; i < COUNT(threads); i++) OK(pthread_join(threads[i], NULL));
}
