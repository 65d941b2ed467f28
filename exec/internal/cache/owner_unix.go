//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// readFlags do not wait for the writer of a named pipe.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func isPrivate(info fs.FileInfo) bool { return owner(info) == os.Geteuid() && info.Mode()&0o077 == 0 }

func isAnothers(info fs.FileInfo) bool { return owner(info) != os.Geteuid() && owner(info) != 0 }
