//go:build linux

package exec

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/process"
)

// lookUp reads a table that is too large to be part of the code, at an index that the sampler gives.
const lookUp = `global @table constant size 8192 align 1 data "\x05\x06"
kernel @k(%a ptr.global, %b ptr.global, %sampler i32 sampler) {
entry:
  %id = globalid i64 [0]
  %index = zext i64 %sampler
  %from = ptradd ptr.constant @table, %index [1]
  %byte = load.volatile i8 %from
  %at = ptradd ptr.global %a, %id [1]
  store %at, %byte
  return
}`

// start stands for a process that has loaded a kernel.
type start struct {
	*Kernel
	t       *testing.T
	remarks *strings.Builder
}

func newCache(t *testing.T) DiskCache {
	return DiskCache{Folder: filepath.Join(t.TempDir(), "code"), Build: "a"}
}

// startWith gives the kernel's store a position in the file.
func startWith(t *testing.T, config Config, text string, file *ir.File) start {
	s := start{t: t, remarks: &strings.Builder{}}
	config.Remarks, config.Plans.NoRaces = s.remarks, true
	executor := New(config)
	if executor.Engine() != JIT {
		t.Skip(executor.EngineReason())
	}
	module, err := ir.Parse(text)
	require.NoError(t, err)
	for v := range module.Kernels()[0].Values {
		if v.Op == ir.OpStore && file != nil {
			v.Pos = &ir.Pos{File: file, Offset: 3}
		}
	}
	program := executor.Load(module)
	t.Cleanup(executor.Close)
	t.Cleanup(program.Close)
	s.Kernel = program.Kernel("k")
	return s
}

// run stores whatever it compiles, and returns a byte of the result.
func (s start) run(local uint64, sampler uint32) byte {
	a := make([]byte, 64)
	require.NoError(s.t, s.Run(s.t.Context(), markLaunch(a, local, sampler)))
	require.Equal(s.t, bytes.Repeat(a[:1], len(a)), a)
	if !s.wasRestored() {
		s.offer(s.loadVariants()[0].key, costlyAlone)
	}
	return a[0]
}

func (s start) offer(key variantKey, cost time.Duration) {
	code, err := s.compile(key, nil)
	require.NoError(s.t, err)
	code.cost = cost
	s.executor.codeCache.offer(s.Kernel, key, code)
}

func (s start) wasRestored() bool {
	return strings.Contains(s.remarks.String(), "comes from the cache")
}

func TestASecondStartRunsTheStoredCode(t *testing.T) {
	config := Config{DiskCache: newCache(t), Perf: true}
	t.Cleanup(func() { _ = os.Remove(perfMap()) })
	first := startWith(t, config, lookUp, &ir.File{Name: "old.cl", Text: []byte("    x")})
	assert.EqualValues(t, 6, first.run(8, 1))
	second := startWith(t, config, lookUp, &ir.File{Name: "new.cl", Text: []byte("\n\n x")})
	assert.EqualValues(t, 6, second.run(8, 1))
	assert.Equal(t, []bool{false, true}, []bool{first.wasRestored(), second.wasRestored()})

	made, restored := first.loadVariants()[0], second.loadVariants()[0]
	assert.Equal(t, []any{made.arena, made.plan, made.rivals, made.granule, made.stackSize},
		[]any{restored.arena, restored.plan, restored.rivals, restored.granule, restored.stackSize})
	for offset := range len(made.code.Bytes()) + 1 {
		require.Equal(t, made.position(offset) == nil, restored.position(offset) == nil, offset)
	}
	second.variables.block.Bytes[1] = 9
	assert.EqualValues(t, 9, second.run(8, 1), "it reads its own copy of the table")

	stray := markLaunch(make([]byte, 64), 8, 1)
	stray.Args[0] = BufferArg(nil)
	assert.ErrorContains(t, second.Run(t.Context(), stray), "new.cl:3:2: kernel k: ")
	assert.Len(t, second.loadVariants(), 1)

	names, err := os.ReadFile(perfMap())
	require.NoError(t, err)
	code := restored.code.Bytes()[restored.entry:]
	assert.Contains(t, string(names), fmt.Sprintf("%x %x k\n", abi.Address(code), len(code)))
}

func TestOtherCodeHasAnotherKey(t *testing.T) {
	config := Config{DiskCache: newCache(t)}
	first := startWith(t, config, lookUp, nil)
	first.run(8, 1)
	isRestored := func(config Config, text string, local uint64, sampler uint32, want byte) bool {
		s := startWith(t, config, text, nil)
		assert.Equal(t, want, s.run(local, sampler))
		return s.wasRestored()
	}
	assert.True(t, isRestored(config, lookUp, 8, 1, 6))
	assert.False(t, isRestored(config, lookUp, 16, 1, 6), "local size")
	assert.False(t, isRestored(config, lookUp, 8, 0, 5), "sampler")
	assert.False(t, isRestored(config, strings.Replace(lookUp, `\x06`, `\x07`, 1), 8, 1, 7), "data")
	assert.False(t, isRestored(config, "global @other constant size 8192 align 1\n"+lookUp, 8, 1, 6), "number of the table")
	assert.False(t, isRestored(Config{DiskCache: DiskCache{config.DiskCache.Folder, "b"}}, lookUp, 8, 1, 6), "build")
	for _, narrower := range []Config{{DiskCache: config.DiskCache, Baseline: true}, {DiskCache: config.DiskCache, Featureless: true}} {
		if target := narrower.target(); !reflect.DeepEqual(target, config.target()) {
			assert.NotEqual(t, first.executor.codeCache.keyOf(first.Kernel, variantKey{}),
				first.executor.codeCache.keyOf(startWith(t, narrower, lookUp, nil).Kernel, variantKey{}), target.Name)
		}
	}
}

func TestAnUnusableCacheOnlyCostsTime(t *testing.T) {
	config := Config{DiskCache: newCache(t)}
	require.NoError(t, os.WriteFile(config.DiskCache.Folder, nil, 0o600))
	s := startWith(t, config, lookUp, nil)
	assert.EqualValues(t, 6, s.run(8, 1))
	assert.Contains(t, s.remarks.String(), "the code of k is not cached: ")
}

func TestOnlyBusyProcessesWrite(t *testing.T) {
	const quick, slow = leastStored / 2, costlyAlone - 1
	for _, c := range []struct {
		kernels [][]time.Duration // the cost of each variant
		stored  int
	}{
		{[][]time.Duration{{slow, slow, slow}, {slow}}, 0},
		{[][]time.Duration{{slow, costlyAlone}}, 1},
		{[][]time.Duration{{busyTime / 4}, {busyTime / 4}, {busyTime / 4}}, 0},
		{[][]time.Duration{{busyTime, leastStored}, {quick}, {leastStored}, {quick, leastStored}}, 4},
	} {
		cache := newCache(t)
		s := startWith(t, Config{DiskCache: cache}, markSize, nil)
		var key variantKey
		for _, costs := range c.kernels {
			s.Kernel = s.executor.Load(&ir.Module{Funcs: []*ir.Func{s.source}}).Kernel("k")
			for _, cost := range costs {
				key.LocalSize = [3]int{key.LocalSize[0] + 1, 1, 1}
				s.offer(key, cost)
			}
		}
		files, _ := os.ReadDir(cache.Folder)
		assert.Len(t, files, c.stored+min(c.stored, 1), "%v, and one mark", c.kernels)
	}
}

func TestWhatTurnsTheCacheOff(t *testing.T) {
	cache := newCache(t)
	assert.NotNil(t, newCodeCache(Config{DiskCache: cache}))
	assert.Nil(t, newCodeCache(Config{DiskCache: cache, Instruments: &pass.Instruments{}}))
	assert.Nil(t, newCodeCache(Config{DiskCache: cache, Compare: true}))
	config, err := ConfigFromEnv()
	require.NoError(t, err)
	assert.Nil(t, newCodeCache(config), "in a Go program")

	process.BuildID = "a"
	defer func() { process.BuildID = "" }()
	t.Setenv("XDG_CACHE_HOME", "/home")
	for value, want := range map[string]string{"": "/home/weft/machine-code", "/else": "/else/machine-code", "off": ""} {
		t.Setenv("WEFT_CACHE", value)
		config, err := ConfigFromEnv()
		require.NoError(t, err)
		assert.Equal(t, want, config.DiskCache.Folder)
	}
	t.Setenv("WEFT_CACHE", "0")
	_, err = ConfigFromEnv()
	assert.EqualError(t, err, `WEFT_CACHE is "0", but must be off or the absolute path of a folder`)
}

// The key is printed and the header is JSON, so an address in either, or a hidden field in the header, would be lost.
func TestKeysAndHeadersArePlainData(t *testing.T) {
	leftOut := map[string]bool{".Group.Func": true, ".Group.Remarks": true, ".Object.code": true}
	var check func(path string, typ reflect.Type, mayHide bool)
	check = func(path string, typ reflect.Type, mayHide bool) {
		switch typ.Kind() {
		case reflect.Struct:
			for field := range typ.Fields() {
				if path := path + "." + field.Name; !leftOut[path] {
					assert.True(t, mayHide || field.IsExported(), "%s must be exported", path)
					check(path, field.Type, mayHide)
				}
			}
		case reflect.Slice, reflect.Array:
			check(path, typ.Elem(), mayHide)
		case reflect.Pointer, reflect.Func, reflect.Interface, reflect.Map, reflect.Chan:
			t.Errorf("%s is no plain data", path)
		default:
		}
	}
	check("", reflect.TypeFor[storedHeader](), false)
	check("key", reflect.TypeFor[variantKey](), true)
}
