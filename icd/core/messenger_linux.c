// Messengers are plain C threads that share the host's files. They run the errands that no call of the host is
// waiting for, such as the callback of a command that ends in the background. One is always free.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

static atomic_int started, idle;
static sigset_t errand_mask;

static bool start_messenger(void);

static void run_as_host(struct errand *errand) {
  if (--idle == 0) start_messenger();
  sigset_t all;
  pthread_sigmask(SIG_SETMASK, &errand_mask, &all);
  run_errand(errand);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  idle++;
}

static void *await_errands(void *unused) {
  word result;
  relay(SLOT_AWAIT_ERRANDS, &(word){0}, 0, &result, run_as_host);
  for (;; sleep(1)) take_signals_if_orphaned();  // the core has given up
  return unused;
}

static bool start_messenger(void) {
  if (started++ >= MAX_MESSENGERS || !start_thread(await_errands, NULL)) return started--, false;
  idle++;
  return true;
}

// A callback may fault on purpose, or join a collector that stops threads by signals. So it runs under the mask of
// the thread that started the device, but for the signals that come to a process from outside.
bool start_first_messenger(void) {
  static const int outside[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGCHLD, SIGPIPE, SIGURG, SIGIO, SIGWINCH, SIGPROF, SIGVTALRM};
  pthread_sigmask(SIG_SETMASK, NULL, &errand_mask);
  for (size_t i = 0; i < sizeof outside / sizeof *outside; i++) sigaddset(&errand_mask, outside[i]);
  return start_messenger();
}

// A main thread that has exited stays in the count, as a zombie.
static bool host_has_no_threads(void) {
  FILE *status = fopen("/proc/self/status", "re");
  char line[256], state = 0;
  int threads = 0;
  while (status && fgets(line, sizeof line, status)) {
    sscanf(line, "State: %c", &state);
    sscanf(line, "Threads: %d", &threads);
  }
  if (status) fclose(status);
  return state == 'Z' && threads == our_threads + 1;
}

// Once all of the host's threads have left by pthread_exit, only ours can take the signal that would end the process.
void take_signals_if_orphaned(void) {
  sigset_t pending, mask;
  sigemptyset(&pending);
  sigpending(&pending);
  bool any = false;
  for (int signal = 1; signal < NSIG; signal++) any |= sigismember(&pending, signal) == 1;
  if (!any || !host_has_no_threads()) return;
  pthread_sigmask(SIG_UNBLOCK, &pending, &mask);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
