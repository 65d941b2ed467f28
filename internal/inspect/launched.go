package inspect

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/weftcl/weft/internal/process"
)

// LaunchedVariable names an empty file of weft exec, which learns from its size whether any process launched a kernel.
const LaunchedVariable = "WEFT_CHECK_LAUNCHED"

// NoteLaunch tells the weft exec that checks this process, if there is one, that a kernel was launched.
var NoteLaunch = sync.OnceFunc(func() {
	path := os.Getenv(LaunchedVariable)
	if path == "" {
		return
	}
	if err := os.Truncate(path, 1); err != nil && !errors.Is(err, fs.ErrNotExist) { // a daemon outlives the file
		process.Warn(LaunchedVariable+":", err)
	}
})
