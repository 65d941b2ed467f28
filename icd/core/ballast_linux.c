// Go ends the process when the system refuses it memory. So some is held back as ballast, and given up at that
// moment. That is the time that a build gets to notice, and to fail with an error code.
#include <pthread.h>
#include <sys/mman.h>

#include "guest.h"

// A piece is as large as one of Go's arenas. It is writable, to count against every kind of limit, but never touched.
// On 386 Go does not map through the C library, so ballast would be of no use. Its heap is confined instead.
enum { PIECE_SIZE = 64 << 20, PIECES = NARROW_HOST ? 0 : 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *pieces[PIECES];
static int held;
uint32_t ballast_is_spent;

void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

static void note_level(void) { atomic_store((_Atomic uint32_t *)&ballast_is_spent, held < PIECES); }

bool refill_ballast(void) {
  pthread_mutex_lock(&lock);
  for (; held < PIECES; held++) {
    pieces[held] = __real_mmap(NULL, PIECE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pieces[held] == MAP_FAILED) break;
  }
  note_level();
  bool is_full = held == PIECES;
  pthread_mutex_unlock(&lock);
  return is_full;
}

__attribute__((visibility("hidden"))) void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  pthread_mutex_lock(&lock);
  void *memory;
  while ((memory = __real_mmap(address, size, protection, flags, file, offset)) == MAP_FAILED && held > 0)
    munmap(pieces[--held], PIECE_SIZE);
  note_level();
  pthread_mutex_unlock(&lock);
  if (memory == MAP_FAILED && !runtime_is_up) give_up(CL_OUT_OF_HOST_MEMORY, "out of memory");  // too early for crash_linux.go
  return memory;
}
