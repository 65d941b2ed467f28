// Relays calls from the host's threads to Go's listeners, in listen_linux.go.
//
// The caller queues its call and waits on its own stack, under its own signal mask. Each side spins for about the
// cost of a wake-up before it sleeps, unless the other last ran on the same processor.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

enum state { AWAITED, AWAITED_ASLEEP, HAS_ERRAND, ENDED };

// A caller soon sleeps, since a kernel may need its core. A listener spins longer, to outlast the waking of a caller that slept.
enum { CALLER_SPIN_NS = 10000, LISTENER_SPIN_NS = 100000 };

static const struct timespec nap = {.tv_nsec = 250000000};

static struct {
  _Alignas(128) pthread_mutex_t lock;
  struct call *first, *last;
  _Atomic uint32_t unclaimed;  // calls in the list that no listener has counted as its own
  atomic_int spinners, listener_cpu;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

int32_t final_code;
char final_reason[REASON_SIZE];

static int32_t given_up(void) { return atomic_load((_Atomic int32_t *)&final_code); }

static _Atomic uint32_t *state_of(struct call *call) { return (_Atomic uint32_t *)&call->state; }

static void sleep_on(_Atomic uint32_t *cell, uint32_t value, const struct timespec *limit) {
  syscall(SYS_futex, cell, FUTEX_WAIT_PRIVATE, value, limit);
}

static void wake_one(_Atomic uint32_t *cell) { syscall(SYS_futex, cell, FUTEX_WAKE_PRIVATE, 1); }

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// relax leaves the core's units to its other thread, which may be the one that we wait for.
static void relax(void) {
#ifdef __aarch64__
  __asm__ volatile("isb");
#else
  __builtin_ia32_pause();
#endif
}

static void spin_on(_Atomic uint32_t *cell, uint32_t value, int64_t limit) {
  for (int64_t start = nanoseconds(); *cell == value && nanoseconds() - start < limit;)
    for (int i = 0; i < 16 && *cell == value; i++) relax();
}

static void post(struct call *call) {
  bool call_launches = call->slot == SLOT_clEnqueueNDRangeKernel || call->slot == SLOT_clEnqueueTask;
  call->next = NULL, call->cpu = sched_getcpu();
  atomic_store_explicit(state_of(call), AWAITED, memory_order_relaxed);
  pthread_mutex_lock(&queue.lock);
  *(queue.first ? &queue.last->next : &queue.first) = call;
  queue.last = call;
  pthread_mutex_unlock(&queue.lock);
  queue.unclaimed++;
  // A kernel's faults must find our handler. The look takes a system call, which costs nothing beside the listener's work.
  if (call_launches) reclaim_faults();
  if (queue.spinners == 0) wake_one(&queue.unclaimed);
}

// await returns AWAITED_ASLEEP only if the core has given up.
static enum state await(struct call *call, const struct waiter *waiter) {
  _Atomic uint32_t *state = state_of(call);
  if (queue.listener_cpu != call->cpu) spin_on(state, AWAITED, CALLER_SPIN_NS);
  uint32_t seen = AWAITED;
  if (!atomic_compare_exchange_strong(state, &seen, AWAITED_ASLEEP)) return seen;
  for (;;) {
    sleep_on(state, AWAITED_ASLEEP, &nap);
    if (*state != AWAITED_ASLEEP || given_up()) return *state;
    if (waiter->nap) waiter->nap();
  }
}

// The call is not on the stack, since a signal handler may jump out of the wait.
int32_t relay(uint32_t slot, const word *arguments, size_t count, word *result, const struct waiter *waiter) {
  if (given_up()) return given_up();
  struct call *call = malloc(sizeof *call);
  if (!call) return CL_OUT_OF_HOST_MEMORY;
  call->slot = slot, call->result = 0;
  memcpy(call->arguments, arguments, count * sizeof *arguments);
  enum state state;
  while (post(call), (state = await(call, waiter)) == HAS_ERRAND) {
    waiter->run(&call->errand);
    call->slot = SLOT_ERRAND_DONE;
  }
  if (state != ENDED) return given_up();  // Go may still write to the call
  int32_t code = call->code;
  *result = call->result;
  free(call);
  return code;
}

// Go waits for the errand, which may also hold a stream's lock.
static void run_uncancelled(struct errand *errand) {
  int state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  run_errand(errand);
  pthread_setcancelstate(state, NULL);
}

int32_t weft_call(uint32_t slot, const word *arguments, size_t count, word *result) {
  static const struct waiter host = {run_uncancelled, NULL};
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (slot == SLOT_clSetEventCallback || slot == SLOT_clEnqueueNativeKernel) adopt_callers_mask();
  int32_t code = relay(slot, arguments, count, result, &host);
  if (code && given_up() && !atomic_flag_test_and_set(&told)) fprintf(stderr, "weft: the device has stopped for good: %s\n", final_reason);
  return code;
}

static void reply(struct call *call, enum state state) {
  if (atomic_exchange(state_of(call), state) == AWAITED_ASLEEP) wake_one(state_of(call));
}

void end_call(struct call *call) { reply(call, ENDED); }
void send_errand(struct call *call) { reply(call, HAS_ERRAND); }

static struct call *claim(void) {
  uint32_t count = queue.unclaimed;
  while (count == 0 || !atomic_compare_exchange_weak(&queue.unclaimed, &count, count - 1)) {
    if (count == 0) sleep_on(&queue.unclaimed, 0, NULL);
    count = queue.unclaimed;
  }
  if (count > 1) wake_one(&queue.unclaimed);  // their callers may have counted on this listener
  pthread_mutex_lock(&queue.lock);
  struct call *call = queue.first;
  queue.first = call->next;
  queue.listener_cpu = sched_getcpu();
  pthread_mutex_unlock(&queue.lock);
  return call;
}

struct call *next_call(struct call *ended) {
  bool spins = ended && ended->cpu != sched_getcpu();
  if (spins) queue.spinners++;  // before the caller can make another call
  if (ended) end_call(ended);
  if (spins) {
    spin_on(&queue.unclaimed, 0, LISTENER_SPIN_NS);
    queue.spinners--;
  }
  return claim();
}

void give_up(int32_t code, const char *reason) {
  strncpy(final_reason, reason, REASON_SIZE - 1);
  atomic_store((_Atomic int32_t *)&final_code, code);
  for (;;) pause();
}

// The C half of Go's runtime aborts when malloc fails.
__attribute__((visibility("hidden"))) void __wrap_abort(void) { give_up(CL_OUT_OF_HOST_MEMORY, "out of memory"); }
