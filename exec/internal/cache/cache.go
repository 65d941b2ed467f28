// Package cache keeps entries in a folder that the processes of one user share.
//
// An entry is a file, named by its key, that ends in a checksum of the key and the data. It is written under another
// name and then renamed, so readers need no lock, and whatever a crash or a full disk leaves behind fails the checksum.
// Entries hold code that will be run, so the folder and each file must belong to the user and be closed to all others.
// Both are checked once they are open, which leaves nobody time to swap them.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Key is a hash of all that an entry depends on.
type Key [sha256.Size]byte

func (k Key) name() string { return hex.EncodeToString(k[:]) }

func (k Key) checksum(data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k[:]), crc32.IEEETable, data)
}

// Folder is a cache. It is made when the first entry is written. Its methods are safe for concurrent use.
type Folder struct {
	Path     string
	MaxBytes int64

	mu   sync.Mutex
	room int64 // what this process may write before it looks at the folder's size again
}

// An entry may take this share of the folder, and so may all that is written between two looks at its size.
const shares = 8

// A use of an entry is recorded in its time of modification, if that is older than this.
const useResolution = time.Hour

// Get returns an entry. One that is not there gives fs.ErrNotExist, for one system call.
func (f *Folder) Get(key Key) ([]byte, error) {
	if _, err := os.Lstat(filepath.Join(f.Path, key.name())); err != nil {
		return nil, err
	}
	root, err := f.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return f.read(root, key)
}

func (f *Folder) read(root *os.Root, key Key) ([]byte, error) {
	file, err := root.OpenFile(key.name(), readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !isPrivate(info) {
		return nil, notPrivate(file.Name())
	}
	damaged := fmt.Errorf("%s is damaged", file.Name())
	size := info.Size() - crc32.Size
	if size < 0 || size > f.MaxBytes/shares {
		return nil, damaged
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	if key.checksum(data[:size]) != binary.LittleEndian.Uint32(data[size:]) {
		return nil, damaged
	}
	if now := time.Now(); now.Sub(info.ModTime()) > useResolution {
		_ = root.Chtimes(key.name(), now, now) // a read-only cache is still of use
	}
	return data[:size], nil
}

// Put adds or replaces an entry. It may append to data.
func (f *Folder) Put(key Key, data []byte) error {
	if int64(len(data)) > f.MaxBytes/shares {
		return fmt.Errorf("an entry of %d bytes is too large", len(data))
	}
	if err := makePrivately(f.Path); err != nil {
		return err
	}
	root, err := f.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	data = binary.LittleEndian.AppendUint32(data, key.checksum(data))
	if err := f.makeRoom(root, int64(len(data))); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%x", key.name(), rand.Uint64())
	if err = root.WriteFile(draft, data, 0o600); err == nil {
		err = root.Rename(draft, key.name())
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

func (f *Folder) open() (*os.Root, error) {
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err == nil && !isPrivate(info) {
		err = notPrivate(f.Path)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

func notPrivate(path string) error {
	return fmt.Errorf("%s belongs to another user, or is open to others", path)
}

// makePrivately makes the folders that are missing, but none inside one of another ordinary user. Under sudo the home
// may be someone else's, who could not use or remove what we left there.
func makePrivately(path string) error {
	existing := path
	info, err := os.Stat(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	if err != nil {
		return err
	}
	if isAnothers(info) {
		return fmt.Errorf("%s belongs to another user", existing)
	}
	return os.MkdirAll(path, 0o700)
}
