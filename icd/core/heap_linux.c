// A first build touches a few megabytes of Go's heap, and faulting them in page by page takes a third of its time.
// So the start of the heap asks for huge pages. The rest does not, as the system could make one of each 2 MB in which
// a single page is live, long after Go has given the others back.
#include <sys/mman.h>

#include "guest.h"

enum { HEAP_CHUNK = 4 << 20, HUGE_START = 32 << 20, RECORD_CHUNK = 256 << 10 };

enum { POPULATE_WRITE = 23 };  // since Linux 5.14; older headers lack it

void advise_pages(void *memory, size_t size, int protection, int flags) {
  static atomic_size_t heap_size;
  // Go grows its heap by mapping whole chunks over addresses that it has reserved.
  bool is_heap = (flags & MAP_FIXED) && (protection & PROT_WRITE) && size % HEAP_CHUNK == 0;
  if (is_heap && atomic_fetch_add(&heap_size, size) + size <= HUGE_START) madvise(memory, size, MADV_HUGEPAGE);
  // The runtime's own records fill chunks of this size a page at a time, and read each page before they write it.
  if (size == RECORD_CHUNK && (protection & PROT_WRITE)) madvise(memory, size, POPULATE_WRITE);
}
