#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "host.h"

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

bool print_text(const void *text, size_t size) {
  flockfile(stdout);
  int file = fileno(stdout); // a stream in memory has none
  fflush(stdout);
  bool written = file >= 0 ? write_all(file, text, size) : fwrite(text, 1, size, stdout) == size && fflush(stdout) == 0;
  funlockfile(stdout);
  return written;
}
