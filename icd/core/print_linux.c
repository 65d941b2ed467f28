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

bool print_text(bool is_error, const void *text, size_t size) {
  FILE *stream = is_error ? stderr : stdout;
  flockfile(stream);
  int file = fileno(stream);  // a stream in memory has none
  fflush(stream);
  bool written = file >= 0 ? write_all(file, text, size) : fwrite(text, 1, size, stream) == size && fflush(stream) == 0;
  funlockfile(stream);
  return written;
}
