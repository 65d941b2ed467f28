package cache

import (
	"encoding/hex"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// maxEntries bounds the time that a look at the folder's size takes.
const maxEntries = 4096

// charge returns how much of the folder an entry counts for.
func (f *Folder) charge(size int64) int64 { return max(size, f.MaxBytes/maxEntries) }

// makeRoom comes before each write. The first of a process leaves a share of the folder free, and so does the
// next when that is used up.
func (f *Folder) makeRoom(root *os.Root, size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.room < f.charge(size) {
		share := f.MaxBytes / shares
		if err := f.evict(root, f.MaxBytes-share); err != nil {
			return err
		}
		f.room = share
	}
	f.room -= f.charge(size)
	return nil
}

// evict removes the entries that have been unused for longest, until the rest fit. Drafts that a crash has left go the
// same way. Other processes may be removing the same files.
func (f *Folder) evict(root *os.Root, fit int64) error {
	listed, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, file := range listed {
		if info, err := file.Info(); err == nil && isEntry(file.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		fit -= f.charge(entry.Size())
		if fit < 0 {
			_ = root.Remove(entry.Name())
		}
	}
	return nil
}

// isEntry keeps eviction from the files that someone else has put in the folder.
func isEntry(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	key, err := hex.DecodeString(name)
	return err == nil && len(key) == len(Key{})
}
