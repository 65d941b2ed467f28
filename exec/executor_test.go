package exec

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weftcl/weft/exec/internal/native"
)

func TestConfigFromEnv(t *testing.T) {
	read := func(engine, threads string) (Config, error) {
		t.Setenv("WEFT_ENGINE", engine)
		t.Setenv("WEFT_THREADS", threads)
		return ConfigFromEnv()
	}
	config, err := read("interp", "3")
	require.NoError(t, err)
	assert.Equal(t, Config{Engine: Interpreter, Threads: 3}, config)
	config, err = read("", "")
	require.NoError(t, err)
	assert.Zero(t, config)
	_, err = read("llvm", "")
	assert.EqualError(t, err, `WEFT_ENGINE is "llvm", but must be jit or interp`)
	for _, threads := range []string{"0", "-2", "many", "1e3", "5000"} {
		_, err = read("jit", threads)
		assert.EqualError(t, err, `WEFT_THREADS is "`+threads+`", but must be a number from 1 to 1024`)
	}
}

func TestInstructionSetFromEnv(t *testing.T) {
	for name, baseline := range map[string]bool{"": false, "avx512": false, "avx2": true} {
		t.Setenv("WEFT_ISA", name)
		config, err := ConfigFromEnv()
		require.NoError(t, err)
		assert.Equal(t, baseline, config.Baseline, name)
	}
	t.Setenv("WEFT_ISA", "sse2")
	_, err := ConfigFromEnv()
	assert.EqualError(t, err, `WEFT_ISA is "sse2", but must be avx2 or avx512`)
}

func TestExecutorSaysWhatItUses(t *testing.T) {
	e := New(Config{})
	assert.Equal(t, runtime.GOMAXPROCS(0), e.Threads())
	assert.Equal(t, native.Unsupported(), e.EngineReason())
	assert.Equal(t, native.Unsupported() == "", e.Engine() == JIT)
	assert.Equal(t, "selected", New(Config{Engine: Interpreter}).EngineReason())
}

func TestCopyAndFill(t *testing.T) {
	e := New(Config{Threads: 3})
	defer e.Close()
	for _, size := range []int{0, 7, 100_001, 5*bulkUnit + 1} {
		for _, pattern := range []string{"x", "abc", "0123456789abcdef"} {
			want, got := bytes.Repeat([]byte(pattern), size)[:size], make([]byte, size+1)
			e.Fill(got[:size], []byte(pattern))
			require.True(t, bytes.Equal(want, got[:size]) && got[size] == 0, "fill of %d", size)
			e.Copy(got[1:], got)
			require.True(t, bytes.Equal(want, got[1:]), "overlapping copy of %d", size)
			clear(got)
			e.Copy(got, want)
			require.True(t, bytes.Equal(want, got[:size]) && got[size] == 0, "copy of %d", size)
		}
	}
}

func TestFreeingBorrowedMemoryDoesNothing(t *testing.T) {
	m, err := Allocate(10)
	require.NoError(t, err)
	defer m.Free()
	part := m.Slice(2, 3)
	part.Free()
	copy(part.Bytes(), "abcdef")
	assert.Equal(t, "\x00\x00abc\x00", string(m.Bytes()[:6]))
}

func TestChosenLocalSize(t *testing.T) {
	for global, want := range map[[3]uint64][3]uint64{
		{1, 1, 1}:         {1, 1, 1},
		{64, 1, 1}:        {64, 1, 1},
		{1 << 22, 1, 1}:   {1024, 1, 1},
		{768, 512, 1}:     {768, 1, 1},
		{1009, 1, 1}:      {1009, 1, 1},
		{1_000_000, 1, 1}: {320, 1, 1},
		{4, 4, 1 << 10}:   {4, 4, 4},
	} {
		assert.Equal(t, want, chooseLocalSize(global, false, 2), "%v", global)
	}
	rapid.Check(t, func(t *rapid.T) {
		global := [3]uint64(rapid.SliceOfN(rapid.Uint64Range(1, 1<<20), 3, 3).Draw(t, "global"))
		local := chooseLocalSize(global, true, rapid.IntRange(1, 64).Draw(t, "threads"))
		require.Zero(t, global[0]%local[0]+global[1]%local[1]+global[2]%local[2])
		require.LessOrEqual(t, volume(local), uint64(largestCooperatingChoice))
	})
}
