// A first build touches a few megabytes of Go's heap, and faulting them in takes a third of its time. So while the heap
// is small, another core does that for each chunk that Go maps, faster than the build can fill it.
//
// Huge pages would be less work. But a virtual machine may have given the free ones back to its own host, and then each
// takes longer than a whole build.
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

enum { HEAP_CHUNK = 4 << 20, SMALL_HEAP = 24 << 20, LEAST_PAGE = 4096 };

// Other threads cannot map or protect memory during a step.
enum { STEP = 64 << 10 };

enum { POPULATE_WRITE = 23 };  // since Linux 5.14; older headers lack it

static _Atomic(char *) last_chunk;

// unused_from returns where the pages of a chunk start that Go has yet to reach. It enters its first chunk at a random place.
static size_t unused_from(char *chunk) {
  unsigned char resident[HEAP_CHUNK / LEAST_PAGE];
  size_t page = (size_t)getpagesize(), used = HEAP_CHUNK / page;
  if (mincore(chunk, HEAP_CHUNK, resident) != 0) return HEAP_CHUNK;
  while (used > 0 && !(resident[used - 1] & 1)) used--;
  return used * page;
}

static void *populate(void *chunk) {
  for (size_t done = unused_from(chunk) / STEP * STEP; done < HEAP_CHUNK; done += STEP)
    if (madvise((char *)chunk + done, STEP, POPULATE_WRITE) != 0) break;
  our_threads--;
  return NULL;
}

void prefault_heap(void) {
  if (last_chunk && process_cores > 1) start_thread(populate, last_chunk);
}

void note_mapping(void *memory, size_t size, int protection, int flags) {
  static atomic_size_t heap_size;
  if (!(protection & PROT_WRITE)) return;
  // Go grows its heap by mapping whole chunks over addresses that it has reserved.
  bool is_heap = (flags & MAP_FIXED) && size % HEAP_CHUNK == 0;
  if (is_heap && atomic_fetch_add(&heap_size, size) + size <= SMALL_HEAP) {
    last_chunk = (char *)memory + size - HEAP_CHUNK;
    if (runtime_is_up) prefault_heap();  // any sooner, it would hold up the runtime's own mappings
  }
}
