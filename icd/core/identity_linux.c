// Tells this build of the core from all others, by the note that the linker has left in it. The copy in memory is
// read, since an upgrade may already have replaced the file.
#include <elf.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "guest.h"

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static size_t padded(size_t size, size_t alignment) { return (size + alignment - 1) & -alignment; }

static const void *find_in_notes(const char *notes, const ElfW(Phdr) *segment, size_t *size) {
  size_t alignment = segment->p_align == 8 ? 8 : 4;
  for (size_t at = 0; at < segment->p_memsz;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t content = padded(at + sizeof *note + note->n_namesz, alignment);
    bool is_gnus = note->n_namesz == sizeof ELF_NOTE_GNU && strcmp((const char *)(note + 1), ELF_NOTE_GNU) == 0;
    if (is_gnus && note->n_type == NT_GNU_BUILD_ID) return *size = note->n_descsz, notes + content;
    at = padded(content + note->n_descsz, alignment);
  }
  return NULL;
}

const void *build_id(size_t *size) {
  const char *base = (const char *)&__ehdr_start;
  const ElfW(Phdr) *segments = (const void *)(base + __ehdr_start.e_phoff);
  const void *id = NULL;
  for (int i = 0; i < __ehdr_start.e_phnum && !id; i++)
    if (segments[i].p_type == PT_NOTE) id = find_in_notes(base + segments[i].p_vaddr, &segments[i], size);
  return id;
}

bool is_privileged(void) { return getauxval(AT_SECURE) != 0; }
