// signals start IGNORED BLOCKED PROGRAM ARG...   runs a program with two hexadecimal sets of signals, and 100 files
// signals listen                                 prints 0, then the number of each signal that it gets
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int start(unsigned long long ignored, unsigned long long blocked, char **command) {
    sigset_t mask;
    sigemptyset(&mask);
    for (int s = 1; s <= 64; s++) {
        signal(s, ignored >> (s - 1) & 1 ? SIG_IGN : SIG_DFL);
        if (blocked >> (s - 1) & 1)
            sigaddset(&mask, s);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 100;
    setrlimit(RLIMIT_NOFILE, &files);
    execvp(command[0], command);
    perror(command[0]);
    return 1;
}

int main(int argc, char **argv) {
    if (argc > 4 && strcmp(argv[1], "start") == 0)
        return start(strtoull(argv[2], NULL, 16), strtoull(argv[3], NULL, 16), argv + 4);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int s = 0;; sigwait(&all, &s))
        dprintf(STDOUT_FILENO, "%d\n", s);
}
