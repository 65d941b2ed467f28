#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

enum { LINES = 100000, LINE_BYTES = 100 };

static void ignore(int signal) { (void)signal; }

// read_slowly returns how many bytes came through a pipe.
static void *read_slowly(void *file) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  static char text[1 << 16];
  long total = 0;
  for (ssize_t size; (size = read((long)file, text, sizeof text)) > 0; usleep(500)) total += size;
  return (void *)total;
}

static void print_to_pipe(int flags) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel void run(global int *p) { if (printf(\"%99d\\n\", (int)get_global_id(0))) *p = 1; }");
  int ends[2], failed = 0;
  OK(pipe(ends));
  OK(fcntl(ends[1], F_SETFL, flags));
  EQUAL(STDOUT_FILENO, dup2(ends[1], STDOUT_FILENO));
  OK(close(ends[1]));
  pthread_t reader;
  OK(pthread_create(&reader, NULL, read_slowly, (void *)(long)ends[0]));
  launch(d, kernel, LINES, &failed, sizeof failed);
  OK(close(STDOUT_FILENO));
  void *total;
  OK(pthread_join(reader, &total));
  EQUAL(LINES * LINE_BYTES, total);
  EQUAL(0, failed);
}

SCENARIO(printf_to_a_pipe_that_does_not_block) { print_to_pipe(O_NONBLOCK); }

// Like Python's, the handler lacks SA_RESTART.
SCENARIO(printf_between_signals) {
  OK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_ONSTACK}, NULL));
  OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL));
  print_to_pipe(0);
}

SCENARIO(printf_to_memory) {
  Device d = open_weft();
  char *text;
  size_t size;
  stdout = open_memstream(&text, &size);
  printf("host ");
  OK(clEnqueueTask(d.queue, build_kernel(d, "kernel void run(void) { printf(\"kernel\"); }"), 0, NULL, NULL));
  OK(clFinish(d.queue));
  OK(strcmp(text, "host kernel"));
}
