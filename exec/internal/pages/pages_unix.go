//go:build unix

package pages

import "golang.org/x/sys/unix"

// The protections of a page.
const (
	Inaccessible = unix.PROT_NONE
	Writable     = unix.PROT_READ | unix.PROT_WRITE
	Executable   = unix.PROT_READ | unix.PROT_EXEC
)

// Reserve returns pages that may be used once they have been through Protect. Those that already
// have their final protection share a mapping.
func Reserve(size, protection int) ([]byte, error) {
	flags := unix.MAP_PRIVATE | unix.MAP_ANON
	if protection == Executable {
		flags |= unix.MAP_NORESERVE // or pages that were once writable could not join the others again
	}
	return unix.Mmap(-1, 0, size, protection, flags)
}

// Protect fails if the system cannot promise the memory.
func Protect(pages []byte, protection int) error { return unix.Mprotect(pages, protection) }

// Discard gives back the memory of some pages. If that fails, they merely stay resident.
func Discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

// Release undoes Reserve. It fails only for a slice that Reserve did not return.
func Release(pages []byte) { _ = unix.Munmap(pages) }
