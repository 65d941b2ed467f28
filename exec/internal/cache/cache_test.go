//go:build unix

package cache

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newFolder(t *testing.T) *Folder {
	return &Folder{Path: filepath.Join(t.TempDir(), "weft", "code"), MaxBytes: 8000}
}

func (f *Folder) pathOf(key Key) string { return filepath.Join(f.Path, key.name()) }

func TestAnEntryComesBackAndIsPrivate(t *testing.T) {
	f := newFolder(t)
	_, err := f.Get(Key{1})
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoDirExists(t, f.Path)

	require.NoError(t, f.Put(Key{1}, []byte("one")))
	data, err := f.Get(Key{1})
	require.NoError(t, err)
	assert.Equal(t, "one", string(data))
	_, err = f.Get(Key{2})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	for path, want := range map[string]fs.FileMode{filepath.Dir(f.Path): 0o700, f.Path: 0o700, f.pathOf(Key{1}): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), path)
	}
}

func TestDamageIsFoundAndMended(t *testing.T) {
	f, key := newFolder(t), Key{1}
	require.NoError(t, f.Put(Key{2}, []byte("other")))
	misnamed, err := os.ReadFile(f.pathOf(Key{2}))
	require.NoError(t, err)
	require.NoError(t, f.Put(key, []byte("machine code")))
	whole, err := os.ReadFile(f.pathOf(key))
	require.NoError(t, err)
	damaged := [][]byte{misnamed, make([]byte, len(whole)), make([]byte, f.MaxBytes), append(bytes.Clone(whole), 0)}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, whole[:i])
	}
	for _, data := range damaged {
		require.NoError(t, os.WriteFile(f.pathOf(key), data, 0o600))
		_, err := f.Get(key)
		assert.ErrorContains(t, err, "is damaged")
	}
	require.NoError(t, f.Put(key, []byte("machine code")))
	_, err = f.Get(key)
	assert.NoError(t, err)
}

func TestWhatOthersMayTouchIsNotTrusted(t *testing.T) {
	const nobody = 65534
	changes := map[string]func(path string) error{
		"group": func(path string) error { return os.Chmod(path, 0o720) },
		"all":   func(path string) error { return os.Chmod(path, 0o702) },
	}
	if os.Geteuid() == 0 {
		changes["owner"] = func(path string) error { return os.Chown(path, nobody, nobody) }
	}
	for name, change := range changes {
		f := newFolder(t)
		require.NoError(t, f.Put(Key{1}, nil))
		require.NoError(t, f.Put(Key{2}, nil))
		require.NoError(t, change(f.pathOf(Key{1})))
		_, err := f.Get(Key{1})
		assert.ErrorContains(t, err, "another user", name)

		require.NoError(t, change(f.Path))
		_, err = f.Get(Key{2})
		assert.ErrorContains(t, err, "another user", name)
		assert.ErrorContains(t, f.Put(Key{3}, nil), "another user", name)
	}
	if change := changes["owner"]; change != nil {
		home := t.TempDir()
		require.NoError(t, change(home))
		f := Folder{Path: filepath.Join(home, ".cache", "weft"), MaxBytes: 8000}
		assert.ErrorContains(t, f.Put(Key{1}, nil), "another user")
		assert.NoDirExists(t, filepath.Dir(f.Path))
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	f := newFolder(t)
	assert.ErrorContains(t, f.Put(Key{1}, make([]byte, f.MaxBytes)), "too large")
	require.NoError(t, os.MkdirAll(filepath.Join(f.pathOf(Key{1}), "in the way"), 0o700))
	assert.Error(t, f.Put(Key{1}, []byte("one")))
	files, err := os.ReadDir(f.Path)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestTheLongestUnusedEntriesGo(t *testing.T) {
	const entries, size = 40, 400
	f, start := newFolder(t), time.Now().Add(-entries*2*useResolution)
	require.NoError(t, os.MkdirAll(f.Path, 0o700))
	notes, draft := filepath.Join(f.Path, "notes.txt"), f.pathOf(Key{99})+".1f"
	for _, path := range []string{notes, draft} {
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Chtimes(path, start, start))
	}
	for i := range entries {
		key, written := Key{byte(i)}, start.Add(time.Duration(i+1)*useResolution)
		require.NoError(t, f.Put(key, make([]byte, size)))
		require.NoError(t, os.Chtimes(f.pathOf(key), written, written))
		_, err := f.Get(Key{0})
		require.NoError(t, err, "it is in use")
		files, err := os.ReadDir(f.Path)
		require.NoError(t, err)
		require.LessOrEqual(t, int64(len(files)-2)*size, f.MaxBytes)
	}
	assert.NoFileExists(t, f.pathOf(Key{1}))
	assert.NoFileExists(t, draft)
	assert.FileExists(t, f.pathOf(Key{entries - 10}))
	assert.FileExists(t, notes)
}

func TestReadersNeverSeeHalfAnEntry(t *testing.T) {
	path := newFolder(t).Path
	var processes sync.WaitGroup
	for process := range 4 {
		processes.Go(func() {
			f := Folder{Path: path, MaxBytes: 1 << 20}
			for range 50 {
				assert.NoError(t, f.Put(Key{}, bytes.Repeat([]byte{byte(process)}, 10000*(process+1))))
				if data, err := f.Get(Key{}); assert.NoError(t, err) {
					assert.Len(t, data, 10000*int(data[0]+1))
				}
			}
		})
	}
	processes.Wait()
}
