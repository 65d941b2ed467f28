#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "errands.h"

// Unlike fwrite, this loses nothing when a signal interrupts it or a pipe that does not block is full.
static bool write_all(int file, const char *text, size_t size) {
  while (size > 0) {
    ssize_t written = write(file, text, size);
    if (written >= 0) {
      text += written;
      size -= written;
    } else if (errno == EAGAIN) {
      poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

// A host may hold a stream's lock while it waits for the kernel. Its own text then has to come later.
static bool lock_soon(FILE *stream) {
  enum { TRIES = 100, INTERVAL_US = 1000 };
  for (int i = 0; i < TRIES; i++, usleep(INTERVAL_US))
    if (ftrylockfile(stream) == 0) return true;
  return false;
}

bool print_text(bool is_error, const void *text, size_t size) {
  FILE *stream = is_error ? stderr : stdout;
  int file = fileno_unlocked(stream);
  if (file < 0) return fwrite(text, 1, size, stream) == size && fflush(stream) == 0;  // a stream in memory
  if (!lock_soon(stream)) return write_all(file, text, size);
  fflush(stream);
  bool written = write_all(file, text, size);
  funlockfile(stream);
  return written;
}
