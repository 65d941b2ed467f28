// Messengers are plain C threads that share the host's files. They run the errands that no call of the host is
// waiting for, such as the callback of a command that ends in the background. One, the scribe, only writes, so that
// a kernel's printf never waits for a callback that waits for the kernel.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "guest.h"

// LEAST_MESSENGERS lets a few callbacks wait for each other, however few the cores.
enum { LEAST_MESSENGERS = 4 };

static int most;
static atomic_int started, idle;

// A callback may fault on purpose, join a collector that stops threads by signals, or start a program. So it runs
// under a mask of the host's, and only between callbacks are all signals blocked.
static pthread_mutex_t mask_lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t callback_mask;

void adopt_callers_mask(void) {
  pthread_mutex_lock(&mask_lock);
  pthread_sigmask(SIG_SETMASK, NULL, &callback_mask);
  pthread_mutex_unlock(&mask_lock);
}

static bool start_messenger(void);

static void run_callback(struct errand *errand) {
  if (--idle == 0) start_messenger();
  pthread_mutex_lock(&mask_lock);
  sigset_t hosts = callback_mask, all;
  pthread_mutex_unlock(&mask_lock);
  pthread_sigmask(SIG_SETMASK, &hosts, &all);
  run_errand(errand);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  idle++;
}

static void *await_callbacks(void *unused) {
  relay(SLOT_AWAIT_ERRANDS, &(word){false}, 1, &(word){0}, &(struct waiter){run_callback, NULL});
  our_threads--;  // the core has given up
  return unused;
}

static bool start_messenger(void) {
  if (started++ >= most || !start_thread(await_callbacks, NULL)) return started--, false;
  idle++;
  return true;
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
static void take_signals_if_orphaned(void) {
  sigset_t pending, mask;
  sigemptyset(&pending);
  sigpending(&pending);
  bool any = false;
  for (int signal = 1; signal < NSIG; signal++) any |= sigismember(&pending, signal) == 1;
  if (!any || !host_has_no_threads()) return;
  pthread_sigmask(SIG_UNBLOCK, &pending, &mask);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void *await_writes(void *unused) {
  relay(SLOT_AWAIT_ERRANDS, &(word){true}, 1, &(word){0}, &(struct waiter){run_errand, take_signals_if_orphaned});
  for (;; sleep(1)) take_signals_if_orphaned();  // the core has given up
  return unused;
}

bool start_messengers(uint32_t cores) {
  most = cores < LEAST_MESSENGERS ? LEAST_MESSENGERS : cores < MAX_MESSENGERS ? cores : MAX_MESSENGERS;
  adopt_callers_mask();
  return start_thread(await_writes, NULL) && start_messenger();
}
