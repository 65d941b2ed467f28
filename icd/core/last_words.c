//go:build linux || windows

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "errands.h"

// The text is kept ready in C, since a host may exit from a signal handler, where Go cannot be called.
static char last_words[256];
static pid_t speaker; // a forked child inherits the handler, but has nothing to say

static void say_last_words(void) {
  if (getpid() == speaker) fputs(last_words, stderr);
}

// Calls must not overlap.
void say_at_exit(const char *text) {
  strncpy(last_words, text, sizeof last_words - 1);
  if (speaker == 0) {
    speaker = getpid();
    atexit(say_last_words);
  }
}
