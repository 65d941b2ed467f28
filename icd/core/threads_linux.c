// Go's threads. It ends the process if it cannot get one, so those that it usually needs are started beforehand,
// when failing is still an error code.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "float_mode.h"
#include "guest.h"

// RESERVE covers Go's own, the listeners, and the kernels that may run at once on a small machine.
enum { RESERVE = 14 };

// A limit on threads may be shared with other processes, which come and go.
enum { TRIES = 100, TRY_INTERVAL_US = 20000 };

_Thread_local bool runs_go __attribute__((tls_model("initial-exec")));
atomic_int our_threads;

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

bool start_thread(void *(*routine)(void *), void *argument) {
  sigset_t all, mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  pthread_t thread;
  bool started = __real_pthread_create(&thread, NULL, routine, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (started) our_threads++, pthread_detach(thread);
  return started;
}

// One job at a time is offered to the vacant threads.
static struct {
  pthread_mutex_t lock;
  pthread_cond_t offered, taken;
  void *(*routine)(void *), *argument;
  int vacant;
} crew = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *serve_go(void *unused) {
  runs_go = true;
  for (pthread_mutex_lock(&crew.lock);; crew.vacant++) {
    while (!crew.routine) pthread_cond_wait(&crew.offered, &crew.lock);
    void *(*routine)(void *) = crew.routine, *argument = crew.argument;
    crew.routine = NULL;
    pthread_cond_signal(&crew.taken);
    pthread_mutex_unlock(&crew.lock);
    routine(argument);
    pthread_mutex_lock(&crew.lock);
  }
  return unused;
}

static void add_to_crew(int tries) {
  while (!start_thread(serve_go, NULL)) {
    if (--tries == 0) give_up(CL_OUT_OF_RESOURCES, "cannot start a thread; raise the limit (ulimit -u)");
    usleep(TRY_INTERVAL_US);
  }
  crew.vacant++;
}

__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*routine)(void *), void *argument) {
  (void)thread, (void)attributes;  // Go detaches its threads, and asks for the default stack
  pthread_mutex_lock(&crew.lock);
  while (crew.routine) pthread_cond_wait(&crew.taken, &crew.lock);
  if (crew.vacant == 0) add_to_crew(TRIES);
  crew.vacant--;
  crew.routine = routine, crew.argument = argument;
  pthread_cond_signal(&crew.offered);
  pthread_mutex_unlock(&crew.lock);
  return 0;
}

// The host may close or replace any descriptor, and Go's poller needs two. A copy of one of the host's would hold a
// pipe open that the host has closed, so the standard error is kept only for a traceback that was asked for.
static void leave_the_hosts_files(void) {
  enum { CLOSE_RANGE = 436, UNSHARE = 2 };  // on every architecture; older headers lack them
  if (syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0u, UNSHARE) != 0) return;
  const char *debug = getenv("WEFT_DEBUG");
  int last = debug && strstr(debug, "crash") ? STDOUT_FILENO : STDERR_FILENO;
  syscall(CLOSE_RANGE, 0, last, 0);
  for (int file = 0; file <= last; file++) eventfd(0, 0);  // so that no file of Go's is taken for a standard one
}

static const struct setting *first_setting;
static void (*boot_go)(void);

// The other threads inherit what this one sets up.
static void *run_first(void *unused) {
  leave_the_hosts_files();
  sched_setaffinity(0, first_setting->cpus_size, first_setting->cpus);
  use_default_float_mode();
  pthread_mutex_lock(&crew.lock);
  for (crew.vacant = 1; crew.vacant < RESERVE;) add_to_crew(1);
  pthread_mutex_unlock(&crew.lock);
  boot_go();
  return serve_go(unused);
}

bool start_go_threads(const struct setting *setting, void (*boot)(void)) {
  first_setting = setting, boot_go = boot;
  return start_thread(run_first, NULL);
}
