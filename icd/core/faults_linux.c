// Routes faults. Those of Go's threads go to the handlers that Go believes it has installed; all others go to the
// host's, as if we were not there. So does a write barrier's, on any thread. No other signal is touched.
//
// The host may put a handler of its own in front of ours at any time, and may pass on to ours from there. So each of
// its handlers gets a different one of ours in front, and a chain cannot become a cycle.
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

typedef void handler(int signal, siginfo_t *info, void *context);

int __real_sigaction(int signal, const struct sigaction *action, struct sigaction *old);

#define EACH_LAYER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(layer) static handler on_fault_##layer;
#define LIST(layer) on_fault_##layer,
#define DEFINE(layer) \
  static void on_fault_##layer(int signal, siginfo_t *info, void *context) { on_fault(layer, signal, info, context); }

EACH_LAYER(DECLARE)
static handler *const layers[] = {EACH_LAYER(LIST)};
enum { LAYERS = sizeof layers / sizeof *layers };

static struct route {
  handler *_Atomic inward;
  struct sigaction outward[LAYERS];
  int used;
} segv_route, bus_route;

static struct route *route_of(int signal) { return signal == SIGSEGV ? &segv_route : &bus_route; }

bool is_caught_fault(int signal) { return signal == SIGSEGV || signal == SIGBUS; }

static bool is_ours(const struct sigaction *action) {
  for (int layer = 0; layer < LAYERS; layer++)
    if (action->sa_sigaction == layers[layer]) return true;
  return false;
}

// A host that saves and restores our handler with signal() drops these.
enum { OUR_FLAGS = SA_SIGINFO | SA_ONSTACK };

static bool is_in_front(int signal) {
  struct sigaction present;
  return __real_sigaction(signal, NULL, &present) == 0 && is_ours(&present) && (present.sa_flags & OUR_FLAGS) == OUR_FLAGS;
}

static bool is_function(const struct sigaction *action) { return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN; }

static bool is_on_alternate_stack(void) {
  stack_t stack;
  return sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

// Only the system can take the default action, reset a handler, or start one on the thread's own stack.
static bool needs_the_system(int signal, const struct sigaction *hosts) {
  if (!is_function(hosts)) return true;
  bool wrong_stack = !(hosts->sa_flags & SA_ONSTACK) && is_on_alternate_stack();
  return (hosts->sa_flags & SA_RESETHAND || wrong_stack) && is_in_front(signal);
}

// A fault happens again by itself. A signal that was sent is sent again, and held until this handler returns.
static void step_aside(int signal, const struct sigaction *hosts, siginfo_t *info) {
  __real_sigaction(signal, hosts, NULL);
  if (info->si_code > 0) return;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, info);
}

static void on_fault(int layer, int signal, siginfo_t *info, void *context) {
  struct route *route = route_of(signal);
  const struct sigaction *hosts = &route->outward[layer];
  bool is_inside = runs_go && info->si_code > 0;
  enum barrier barrier = is_inside && is_function(hosts) ? barrier_at(info, context) : NO_BARRIER;
  if (barrier == BARRIER_LIFTED) return;
  if (is_inside && barrier == NO_BARRIER)
    route->inward(signal, info, context);
  else if (!is_inside && needs_the_system(signal, hosts))
    step_aside(signal, hosts, info);
  else if (hosts->sa_flags & SA_SIGINFO)
    hosts->sa_sigaction(signal, info, context);
  else
    hosts->sa_handler(signal);
}

EACH_LAYER(DEFINE)

static bool are_alike(const struct sigaction *a, const struct sigaction *b) {
  return a->sa_handler == b->sa_handler && a->sa_flags == b->sa_flags;
}

// Ours takes the mask and the flags of the host's, so that the system sets those up.
static void go_in_front(int signal) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  struct route *route = route_of(signal);
  struct sigaction hosts;
  int layer = 0;
  pthread_mutex_lock(&lock);
  __real_sigaction(signal, NULL, &hosts);
  while (layer < route->used && !are_alike(&route->outward[layer], &hosts)) layer++;
  if (is_ours(&hosts)) {
    hosts.sa_flags |= OUR_FLAGS;
    __real_sigaction(signal, &hosts, NULL);
  } else if (layer < LAYERS) {
    route->outward[layer] = hosts;
    route->used += layer == route->used;
    struct sigaction ours = hosts, displaced;
    ours.sa_sigaction = layers[layer];
    ours.sa_flags = (hosts.sa_flags & ~SA_RESETHAND) | OUR_FLAGS;
    __real_sigaction(signal, &ours, &displaced);
    if (!are_alike(&displaced, &hosts)) __real_sigaction(signal, &displaced, NULL);  // the host came between
  }
  pthread_mutex_unlock(&lock);
}

// A look costs as much as a small launch. So SIGBUS, which is rare and seldom handled alone, gets one in each tick.
void reclaim_faults(void) {
  static _Atomic long last_tick;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  bool displaced = !is_in_front(SIGSEGV);
  if (displaced) go_in_front(SIGSEGV);
  if ((atomic_exchange(&last_tick, now.tv_nsec) != now.tv_nsec || displaced) && !is_in_front(SIGBUS)) go_in_front(SIGBUS);
}

uintptr_t fault_handler(int signal) { return (uintptr_t)route_of(signal)->inward; }
void redirect_faults(int signal, uintptr_t to) { route_of(signal)->inward = (handler *)to; }

// Go finds no handlers, and installs none. Only the C library's own signals, which it refuses, go to the system.
__attribute__((visibility("hidden"))) int __wrap_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (signal >= __SIGRTMIN && signal < SIGRTMIN) return __real_sigaction(signal, action, old);
  if (old) *old = (struct sigaction){.sa_handler = SIG_DFL};
  if (action && is_caught_fault(signal)) {
    route_of(signal)->inward = action->sa_sigaction;
    go_in_front(signal);
  }
  return 0;
}
