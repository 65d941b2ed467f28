//go:build amd64 || arm64

package native

import "golang.org/x/sys/unix"

// The protections of a page.
const (
	inaccessible = unix.PROT_NONE
	writable     = unix.PROT_READ | unix.PROT_WRITE
	executable   = unix.PROT_READ | unix.PROT_EXEC
)

// reserve returns pages that may be used once they have been through protect. Those that already
// have their final protection share a mapping.
func reserve(size, protection int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
}

func protect(pages []byte, protection int) error { return unix.Mprotect(pages, protection) }

// discard gives back the memory of some pages. If that fails, they merely stay resident.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

// release undoes reserve. It fails only for a slice that reserve did not return.
func release(pages []byte) { _ = unix.Munmap(pages) }
