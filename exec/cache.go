package exec

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/weftcl/weft/exec/internal/cache"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

// Machine code is kept on disk for the processes that would miss it. Most compile a kernel or two in a few milliseconds,
// and should leave nothing behind. So compilations wait in memory until the process has shown itself to be
// another kind, and are then written together.

const (
	maxCacheBytes = 256 << 20
	// leastStored is some ten times what reading an entry back takes.
	leastStored = time.Millisecond
	// A process stores its code once it has spent busyTime on busyKernels kernels or more.
	busyTime, busyKernels = 50 * time.Millisecond, 3
	// costlyAlone is the time from which a compilation is stored in any process.
	costlyAlone = 300 * time.Millisecond
	maxDeferred = 64
)

// DiskCache says where machine code is kept between processes. The zero value is no cache.
type DiskCache struct {
	Folder string
	Build  string // tells this build of Weft from all others
}

func cacheFromEnv() (DiskCache, error) {
	folder := os.Getenv("WEFT_CACHE")
	if folder != "" && folder != "off" && !filepath.IsAbs(folder) {
		return DiskCache{}, fmt.Errorf("WEFT_CACHE is %q, but must be off or the absolute path of a folder", folder)
	}
	if folder == "" {
		home, _ := os.UserCacheDir() // a process without one has no cache
		folder = filepath.Join(home, "weft")
	}
	if !filepath.IsAbs(folder) || process.BuildID == "" {
		return DiskCache{}, nil
	}
	return DiskCache{Folder: filepath.Join(folder, "machine-code"), Build: process.BuildID}, nil
}

// codeCache is an executor's use of the folder.
type codeCache struct {
	folder cache.Folder
	build  string

	mu       sync.Mutex
	kernels  []*Kernel     // the first few that have needed code
	cost     time.Duration // of compiling all that code, in whichever process
	isBusy   bool
	deferred []func() // writes
}

// newCodeCache returns nil if the configuration has no cache. Whoever debugs the compiler wants to see it run.
func newCodeCache(c Config) *codeCache {
	if c.DiskCache == (DiskCache{}) || c.Instruments != nil || c.Compare {
		return nil
	}
	return &codeCache{folder: cache.Folder{Path: c.DiskCache.Folder, MaxBytes: maxCacheBytes}, build: c.DiskCache.Build}
}

// digest stands for a kernel's IR in keys.
type digest struct {
	sum   []byte
	files []*ir.File // that stored positions refer to
}

func (k *Kernel) takeDigest() *digest {
	hash := sha256.New()
	globals, files := ir.Digest(hash, k.survey().expanded)
	// Code imports a variable's address by its number among the program's.
	numbers := make(map[*ir.Global]int, len(k.variables.globals))
	for i, g := range k.variables.globals {
		numbers[g] = i + 1
	}
	for _, g := range globals {
		_, _ = fmt.Fprint(hash, numbers[g], ",")
	}
	return &digest{hash.Sum(nil), files}
}

func (c *codeCache) keyOf(k *Kernel, key variantKey) cache.Key {
	t := k.executor.target()
	return sha256.Sum256(fmt.Appendf(nil, "%q %s %#v %x %#v", c.build, t.Name, t.Features, k.digest().sum, key))
}

// markOf returns the key of an empty entry that says that a kernel like this one has stored code. Other kernels are
// spared their digest, which would add a thirtieth to their compilation.
func (c *codeCache) markOf(k *Kernel) cache.Key {
	return sha256.Sum256([]byte(c.build + k.source.Name + " " + strconv.Itoa(k.source.NumValues())))
}

// compileOrRestore is compile, by way of the cache if there is one.
func (k *Kernel) compileOrRestore(key variantKey) (compiled, error) {
	c := k.executor.codeCache
	if c == nil || key.Stage != Machine {
		return k.compile(key, nil)
	}
	if code, found := c.restore(k, key); found {
		c.count(k, code.cost)
		return code, nil
	}
	code, err := k.compile(key, nil)
	if err == nil {
		c.offer(k, key, code)
	}
	return code, err
}

func (c *codeCache) restore(k *Kernel, key variantKey) (code compiled, found bool) {
	data, err := c.folder.Get(c.markOf(k))
	if err == nil {
		data, err = c.folder.Get(c.keyOf(k, key))
	}
	if err == nil {
		code, err = decodeCompiled(data, k.digest().files)
	}
	if err == nil {
		k.remark(fmt.Sprintf("the code of %s comes from the cache", k.source.Name))
	} else if !os.IsNotExist(err) {
		k.remark(fmt.Sprintf("the cache is passed over for %s: %v", k.source.Name, err))
	}
	return code, err == nil
}

func (c *codeCache) store(k *Kernel, key variantKey, code compiled) error {
	data, err := encodeCompiled(code, k.digest().files)
	if err != nil {
		return err
	}
	if err := c.folder.Put(c.keyOf(k, key), data); err != nil {
		return err
	}
	return c.folder.Put(c.markOf(k), nil)
}

// offer stores new code, now or later, if that is worth it.
func (c *codeCache) offer(k *Kernel, key variantKey, code compiled) {
	write := func() {
		if err := c.store(k, key, code); err != nil {
			k.remark(fmt.Sprintf("the code of %s is not cached: %v", k.source.Name, err))
		}
	}
	// Nobody waits for a rival's plan.
	if code.cost >= costlyAlone && key.Plan == "" {
		write()
	} else if code.cost >= leastStored {
		c.mu.Lock()
		if len(c.deferred) < maxDeferred {
			c.deferred = append(c.deferred, write)
		}
		c.mu.Unlock()
	}
	c.count(k, code.cost)
}

// count notes that a kernel has needed code, and makes the deferred writes if the process is now a busy one.
func (c *codeCache) count(k *Kernel, cost time.Duration) {
	c.mu.Lock()
	if !c.isBusy && len(c.kernels) < busyKernels && !slices.Contains(c.kernels, k) {
		c.kernels = append(c.kernels, k)
	}
	c.cost += cost
	c.isBusy = c.isBusy || len(c.kernels) == busyKernels && c.cost >= busyTime
	var due []func()
	if c.isBusy {
		due, c.deferred, c.kernels = c.deferred, nil, nil
	}
	c.mu.Unlock()
	for _, write := range due {
		write()
	}
}
