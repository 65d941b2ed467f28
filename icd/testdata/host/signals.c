// The host's signals stay its own.
#include "host.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

SCENARIO(sigwait) {
  compute(open_weft(), 1);
  int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGPIPE, SIGCHLD, SIGPROF, SIGURG, SIGRTMIN, SIGRTMAX};
  for (size_t i = 0; i < COUNT(signals); i++) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signals[i]);
    OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
    OK(kill(getpid(), signals[i]));
    usleep(10000);  // time for a thread that does not block the signal to take it
    int got;
    OK(sigwait(&set, &got));
    EQUAL(signals[i], got);
  }
}

static volatile sig_atomic_t ticks;

static void use_much_stack(int signal) {
  volatile char frame[32 << 10];
  for (size_t i = 0; i < sizeof frame; i += 8) frame[i] = -1;
  ticks++;
}

static void *compute_for_many_ticks(void *device) {
  sigset_t none;
  sigemptyset(&none);
  OK(pthread_sigmask(SIG_SETMASK, &none, NULL));
  for (int start = ticks; ticks < start + 500;) compute(*(Device *)device, ticks);
  return NULL;
}

SCENARIO(late_handler) {
  Device d = open_weft();
  signal(SIGALRM, use_much_stack);
  OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
  compute_for_many_ticks(&d);

  sigset_t all;
  sigfillset(&all);
  OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
  pthread_t newcomer;
  OK(pthread_create(&newcomer, NULL, compute_for_many_ticks, &d));
  OK(pthread_join(newcomer, NULL));
}

SCENARIO(signal_ends_a_blocking_call) {
  pid_t child = fork();
  if (child == 0) {
    Device d = open_weft();
    cl_kernel endless = build_kernel(d, "kernel void run(volatile global int *p) { while (*p == 0) {} }");
    ualarm(100000, 0);
    launch(d, endless, 1, &(int){0}, sizeof(int));
  }
  int status = status_of(child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
}

static void exit_quietly(int signal) { _exit(0); }

SCENARIO(host_keeps_its_faults) {
  signal(SIGSEGV, exit_quietly);
  compute(open_weft(), 1);
  *(volatile int *)8 = 1;
  CHECK(false);
}

static void count_tick(int signal) { ticks++; }

SCENARIO(handlers_are_untouched) {
  struct sigaction before[NSIG];
  for (int signal = 1; signal < NSIG; signal++) {
    bool settable = sigaction(signal, &(struct sigaction){.sa_handler = count_tick}, NULL) == 0;
    before[signal] = settable && signal != SIGSEGV && signal != SIGBUS ? action_of(signal) : (struct sigaction){0};
  }
  churn(open_weft());
  EQUAL(0, ticks);
  for (int signal = 1; signal < NSIG; signal++) {
    if (!before[signal].sa_handler) continue;
    CHECK(action_of(signal).sa_handler == count_tick);
    EQUAL(before[signal].sa_flags, action_of(signal).sa_flags);
  }
}

// A signal that is pending goes to the first thread that unblocks it, however briefly.
SCENARIO(pending_signals_wait) {
  sigset_t all, pending;
  sigfillset(&all);
  OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
  int signals[] = {SIGCHLD, SIGPROF, SIGURG, SIGTRAP, SIGSYS, SIGFPE, SIGILL, SIGSTKFLT, SIGRTMIN, SIGTERM};
  for (size_t i = 0; i < COUNT(signals); i++) OK(kill(getpid(), signals[i]));
  Device d = open_weft();
  churn(d);
  check_fault(d);
  OK(sigpending(&pending));
  for (size_t i = 0; i < COUNT(signals); i++) CHECK(sigismember(&pending, signals[i]));
}

static bool is_on_own_stack(void *address) {
  pthread_attr_t attributes;
  void *start;
  size_t size;
  OK(pthread_getattr_np(pthread_self(), &attributes));
  OK(pthread_attr_getstack(&attributes, &start, &size));
  return (size_t)((char *)address - (char *)start) < size;
}

static sigjmp_buf recovery;
static void *volatile handler_frame;
static sigset_t handler_mask;

static void recover(int signal) {
  handler_frame = __builtin_frame_address(0);
  pthread_sigmask(SIG_SETMASK, NULL, &handler_mask);
  siglongjmp(recovery, 1);
}

static void fault_and_recover(void) {
  if (!sigsetjmp(recovery, 1)) *(volatile int *)8 = 1;
}

// The arguments say whether the handler comes before the device, and give its flags.
SCENARIO(fault_handler_keeps_its_ways) {
  int flags = (strstr(arguments[1], "onstack") ? SA_ONSTACK : 0) | (strstr(arguments[1], "nodefer") ? SA_NODEFER : 0);
  struct sigaction action = {.sa_handler = recover, .sa_flags = flags};
  sigaddset(&action.sa_mask, SIGUSR1);
  if (strcmp(arguments[0], "early") == 0) OK(sigaction(SIGSEGV, &action, NULL));
  Device d = open_weft();
  compute(d, 1);
  if (strcmp(arguments[0], "late") == 0) OK(sigaction(SIGSEGV, &action, NULL));
  for (int round = 0; round < 40; round++) {
    static char alternate[1 << 16];
    bool has_alternate = round % 2;
    OK(sigaltstack(&(stack_t){alternate, has_alternate ? 0 : SS_DISABLE, sizeof alternate}, NULL));
    check_fault(d);
    fault_and_recover();
    EQUAL(!(has_alternate && flags & SA_ONSTACK), is_on_own_stack(handler_frame));
    EQUAL(!(flags & SA_NODEFER), sigismember(&handler_mask, SIGSEGV));
    CHECK(sigismember(&handler_mask, SIGUSR1) && !sigismember(&handler_mask, SIGTERM));
  }
}

static struct sigaction earlier;

static void pass_on(int signal, siginfo_t *info, void *context) {
  ticks++;
  earlier.sa_sigaction(signal, info, context);
}

SCENARIO(chained_handlers_run_once) {
  signal(SIGSEGV, recover);
  Device d = open_weft();
  OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &earlier));
  check_fault(d);
  fault_and_recover();
  EQUAL(1, ticks);
}

SCENARIO(handler_restored_with_signal) {
  Device d = open_weft();
  signal(SIGSEGV, signal(SIGSEGV, count_tick));
  check_fault(d);
}

static void unprotect(int signal, siginfo_t *info, void *context) {
  uintptr_t page = getpagesize();
  CHECK(info->si_code == SEGV_ACCERR);
  OK(mprotect((void *)((uintptr_t)info->si_addr & -page), page, PROT_READ | PROT_WRITE));
}

// An incremental collector learns so which pages were written.
SCENARIO(write_barrier) {
  enum { ITEMS = 1 << 18, SIZE = ITEMS * sizeof(int) };
  OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, NULL));
  int *heap = mmap(NULL, 2 * SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Device d = open_weft();
  cl_mem buffer = NEW(clCreateBuffer, d.context, CL_MEM_USE_HOST_PTR, SIZE, heap);
  cl_kernel kernel = build_kernel(d, "kernel void run(global int *p) { int i = get_global_id(0); p[i % 256 * 1024 + i / 256] = 7; }");
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(d.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(d.queue, buffer, CL_TRUE, 0, SIZE, heap + ITEMS, 0, NULL, NULL));
  for (int i = 0; i < 2 * ITEMS; i++) EQUAL(7, heap[i]);
  check_fault(d);
}

static void note_mask(cl_event event, cl_int status, void *done) {
  pthread_sigmask(SIG_SETMASK, NULL, &handler_mask);
  sem_post(done);
}

SCENARIO(callback_has_the_hosts_mask) {
  Device d = open_weft();
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGRTMIN);
  OK(pthread_sigmask(SIG_SETMASK, &mask, NULL));
  sem_t done;
  OK(sem_init(&done, 0, 0));
  cl_event gate = NEW(clCreateUserEvent, d.context), marker;
  OK(clEnqueueMarkerWithWaitList(d.queue, 1, &gate, &marker));
  OK(clSetEventCallback(marker, CL_COMPLETE, note_mask, &done));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(sem_wait(&done));
  CHECK(sigismember(&handler_mask, SIGRTMIN) && !sigismember(&handler_mask, SIGTERM));
}

// The argument says how the host comes by the signal.
SCENARIO(fault_ends_the_host) {
  pid_t child = fork();
  if (child == 0) {
    if (strcmp(arguments[0], "one_shot") == 0) OK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_tick, .sa_flags = SA_RESETHAND}, NULL));
    check_fault(open_weft());
    if (strcmp(arguments[0], "sent") == 0) raise(SIGSEGV), _exit(0);
    *(volatile int *)8 = 1;
  }
  int status = status_of(child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static sem_t stopped;

static void note_stop(int signal) {
  handler_frame = __builtin_frame_address(0);
  sem_post(&stopped);
}

static void *wait_for_kernel(void *flag) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel void run(volatile global int *p) { p[1] = 1; while (!p[0]) {} }");
  OK(clSetKernelArgSVMPointer(kernel, 0, flag));
  OK(clEnqueueTask(d.queue, kernel, 0, NULL, NULL));
  OK(clFinish(d.queue));
  CHECK(is_on_own_stack(handler_frame));
  return NULL;
}

// A collector stops each thread by a signal, and scans its stack from the handler's frame.
SCENARIO(stopped_inside_a_call) {
  signal(SIGPWR, note_stop);
  OK(sem_init(&stopped, 0, 0));
  static atomic_int flags[2];
  pthread_t waiter;
  OK(pthread_create(&waiter, NULL, wait_for_kernel, flags));
  while (!flags[1]) usleep(1000);
  churn(open_weft());
  OK(pthread_kill(waiter, SIGPWR));
  OK(sem_wait(&stopped));
  flags[0] = 1;
  OK(pthread_join(waiter, NULL));
}

SCENARIO(jump_out_of_a_call) {
  Device d = open_weft();
  cl_event gate = NEW(clCreateUserEvent, d.context);
  signal(SIGALRM, recover);
  if (!sigsetjmp(recovery, 1)) {
    ualarm(200000, 0);
    clWaitForEvents(1, &gate);
  }
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  compute(d, 1);
}

SCENARIO(killed_after_main_has_left) {
  int ready[2];
  OK(pipe(ready));
  pid_t child = fork();
  if (child == 0) {
    compute(open_weft(), 1);
    sigset_t all;
    sigfillset(&all);
    OK(pthread_sigmask(SIG_SETMASK, &all, NULL));  // so that the signal finds no thread of the host
    OK(close(ready[1]));
    pthread_exit(NULL);
  }
  OK(close(ready[1]));
  EQUAL(0, read(ready[0], &(char){0}, 1));
  OK(kill(child, SIGTERM));
  int status = status_of(child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}
