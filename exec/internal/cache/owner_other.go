//go:build !unix

package cache

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// A file's mode does not tell here who else may write it, so none is trusted.

func isPrivate(fs.FileInfo) bool  { return false }
func isAnothers(fs.FileInfo) bool { return true }
