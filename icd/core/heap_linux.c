// A first build touches a few megabytes of Go's heap, and faulting them in takes a third of its time. So while the heap
// is small, another core does that for each chunk that Go maps, faster than the build can fill it.
//
// Huge pages would be less work. But a virtual machine may have given the free ones back to its own host, and then each
// takes longer than a whole build.
#include <sys/mman.h>

#include "guest.h"

enum { HEAP_CHUNK = 4 << 20, SMALL_HEAP = 24 << 20, RECORD_CHUNK = 256 << 10 };

// Other threads cannot map or protect memory during a step.
enum { STEP = 64 << 10 };

enum { POPULATE_WRITE = 23 };  // since Linux 5.14; older headers lack it

static void *populate(void *chunk) {
  for (size_t done = 0; done < HEAP_CHUNK; done += STEP)
    if (madvise((char *)chunk + done, STEP, POPULATE_WRITE) != 0) break;
  our_threads--;
  return NULL;
}

void prefault(void *memory, size_t size, int protection, int flags) {
  static atomic_size_t heap_size;
  if (!(protection & PROT_WRITE)) return;
  // Go grows its heap by mapping whole chunks over addresses that it has reserved.
  bool is_heap = (flags & MAP_FIXED) && size % HEAP_CHUNK == 0;
  bool is_small = is_heap && atomic_fetch_add(&heap_size, size) + size <= SMALL_HEAP;
  if (is_small && process_cores > 1) start_thread(populate, memory);
  // The runtime's own records fill chunks of this size a page at a time, and read each page before they write it.
  if (size == RECORD_CHUNK) madvise(memory, size, POPULATE_WRITE);
}
