// On Linux, Go's runtime lives apart from the host: no Go code runs on a thread of the host, and no code of the host
// on a thread of Go. Go's threads block the host's signals and have a table of files of their own. The linker
// sends its calls of sigaction, pthread_create, mmap and abort here.
#ifndef WEFT_GUEST_H
#define WEFT_GUEST_H

#include <signal.h>
#include <stdatomic.h>

#include "constants.gen.h"
#include "errands.h"

// relay_linux.c: calls go from the host's threads to Go's, and errands come back.

// These slots are not in the dispatch table.
enum {
  SLOT_START = 1 << 16,  // the argument is the setting
  SLOT_ERRAND_DONE,      // the call goes on
  SLOT_AWAIT_ERRANDS,    // a messenger's only call, which never ends; the argument says whether it writes
};

enum { MAX_ARGUMENTS = 14 };

struct call {
  struct call *next;
  uint32_t state;  // only C reads it, atomically
  int32_t cpu;     // where the caller ran
  uint32_t slot;
  int32_t code;
  word result;
  word arguments[MAX_ARGUMENTS];
  struct errand errand;
  uintptr_t sender;  // Go's handle for whoever waits for the errand
};

// What a thread does while it waits for its call.
struct waiter {
  void (*run)(struct errand *);
  void (*nap)(void);  // a few times a second, unless null
};

call_function weft_call;
int32_t relay(uint32_t slot, const word *arguments, size_t count, word *result, const struct waiter *waiter);
// next_call ends a call, unless that is null, and waits for another.
struct call *next_call(struct call *ended);
void end_call(struct call *call);
void send_errand(struct call *call);
// give_up fails all calls, now and later, and never returns. It is for where Go would end the process.
_Noreturn void give_up(int32_t code, const char *reason);
enum { REASON_SIZE = 256 };
extern char final_reason[REASON_SIZE];
extern int32_t final_code;  // 0 until then; only used atomically

// messenger_linux.c: threads that run the errands for which no call is waiting.
enum { MAX_MESSENGERS = 1024 };
bool start_messengers(uint32_t cores);
// adopt_callers_mask makes the signal mask of this thread that of later callbacks.
void adopt_callers_mask(void);

// threads_linux.c
extern _Thread_local bool runs_go __attribute__((tls_model("initial-exec")));
extern atomic_int our_threads;
// start_thread starts one that blocks all signals.
bool start_thread(void *(*routine)(void *), void *argument);
// start_go_threads runs boot on the first of them.
bool start_go_threads(const struct setting *setting, void (*boot)(void));

// runtime_linux.c
extern atomic_bool runtime_is_up;
struct go_signal;
void weft_loaded(void (*start)(int, char **), struct go_signal *signals);

// faults_linux.c
bool is_caught_fault(int signal);
uintptr_t fault_handler(int signal);
void redirect_faults(int signal, uintptr_t handler);
void reclaim_faults(void);

// barrier_linux.c
enum barrier { NO_BARRIER, BARRIER_IN_PLACE, BARRIER_LIFTED };
enum barrier barrier_at(const siginfo_t *fault, const void *context);

// identity_linux.c
// build_id returns null if the core was linked without one.
const void *build_id(size_t *size);
// is_privileged reports whether the process has rights that the user who set its environment lacks.
bool is_privileged(void);

// ballast_linux.c
extern uint32_t ballast_is_spent;  // only read atomically
bool refill_ballast(void);

#endif
