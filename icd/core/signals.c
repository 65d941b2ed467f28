//go:build linux

// Go installs its signal handlers as it loads, before any of our Go code runs. The linker sends those calls of
// sigaction here, so that there is no moment at which the host's signals are lost.
#include <signal.h>
#include <stddef.h>

int __real_sigaction(int signal, const struct sigaction *action, struct sigaction *old);

static struct sigaction ours, hosts;

// Go asks a goroutine to yield with SIGURG, and so does the host if it is written in Go. Neither can tell whose a
// signal is, and each ignores one that it did not send.
static void call_both(int signal, siginfo_t *info, void *context) {
  ours.sa_sigaction(signal, info, context);
  if (hosts.sa_handler == SIG_DFL || hosts.sa_handler == SIG_IGN) return;
  if (hosts.sa_flags & SA_SIGINFO)
    hosts.sa_sigaction(signal, info, context);
  else
    hosts.sa_handler(signal);
}

__attribute__((visibility("hidden"))) int __wrap_sigaction(int signal, const struct sigaction *action,
                                                           struct sigaction *old) {
  if (signal == SIGPIPE) return __real_sigaction(signal, NULL, old);  // the host alone decides what it means
  if (signal != SIGURG || !action || ours.sa_sigaction) return __real_sigaction(signal, action, old);
  ours = *action;
  __real_sigaction(signal, NULL, &hosts);
  struct sigaction both = ours;
  both.sa_sigaction = call_both;
  return __real_sigaction(signal, &both, old);
}
