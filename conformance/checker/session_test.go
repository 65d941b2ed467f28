package checker

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/inspect"
)

func run(ctx context.Context, t *testing.T, source string, session *inspect.Session) error {
	module := build(t, source)
	return launch(ctx, t, module, module.Kernels()[0], session)
}

func TestADeadlineSaysWhereTheKernelWas(t *testing.T) {
	session := inspect.NewSession(inspect.Options{Check: true})
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	err := run(ctx, t, `kernel void k(global int *out) {
		out[-1] = 1;
		while (get_global_id(0) == 2) {}
	}`, session)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, ":3:3, in work-item 2")
	assert.Len(t, session.Findings(), 1)
}

func TestAnEndlessKernelStillReports(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := inspect.NewSession(inspect.Options{Check: true, Report: func(inspect.Finding, bool) { cancel() }})
	require.ErrorIs(t, run(ctx, t, "kernel void k(global int *out) { out[-1] = 1; for (;;) {} } // range 1 1", session), context.Canceled)
	require.Len(t, session.Findings(), 1)
	assert.EqualValues(t, 1, session.Findings()[0].Count)
}

func TestASearchBeyondTheEndIsStopped(t *testing.T) {
	session := inspect.NewSession(inspect.Options{Check: true})
	err := run(t.Context(), t, "kernel void k(global int *in) { while (*in++ != -1) {} } // range 64 64", session)
	assert.ErrorContains(t, err, "invalid accesses in one work-group")
	assert.Len(t, session.Findings(), 1)
}

func TestCounts(t *testing.T) {
	session := inspect.NewSession(inspect.Options{Cover: true})
	require.NoError(t, run(t.Context(), t, `kernel void k(global int *out) {
		int i = get_global_id(0);
		if (i < 3)
			printf("%d", i > 0 ? 1 : 2);
	}`, session))
	profiles := session.Profiles()
	require.Len(t, profiles, 1)
	assert.Equal(t, []inspect.BlockCount{
		{Entered: 8, Left: [2]uint64{3, 5}}, {Entered: 3, Left: [2]uint64{3}, Chosen: []uint64{2}}, {Entered: 8},
	}, profiles[0].Blocks)
}

func TestASeedShufflesTheOrder(t *testing.T) {
	const items = 24
	executor := exec.New(exec.Config{})
	defer executor.Close()
	kernel := executor.Load(build(t, "kernel void k(global int *log) { log[1 + atomic_inc(log)] = get_global_id(0); }")).Kernel("k")
	order := func(seed uint64) []int32 {
		bytes, log := make([]byte, 4+4*items), make([]int32, items)
		inspection := inspect.NewSession(inspect.Options{Seed: seed}).NewLaunch()
		args := []exec.Arg{exec.BufferArg(exec.Borrow(bytes))}
		require.NoError(t, kernel.Run(t.Context(), &exec.Launch{Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{4}, Args: args, Inspection: inspection}))
		_, err := binary.Decode(bytes[4:], binary.LittleEndian, log)
		require.NoError(t, err)
		return log
	}
	assert.True(t, slices.IsSorted(order(0)))
	assert.Equal(t, order(1), order(1))
	assert.NotEqual(t, order(1), order(2))
	for seed := range uint64(10) {
		assert.Equal(t, order(0), slices.Sorted(slices.Values(order(seed))))
	}
}
