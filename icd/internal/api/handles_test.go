package api

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

const dispatchTable = 0x1234

var frontHandles = [2]cell{{dispatch: dispatchTable}, {dispatch: dispatchTable}}

// startWith opens a platform that has room for a number of handles, and returns a function that makes one.
func startWith(t *testing.T, cells int) func() (Word, error) {
	handles = table{}
	facts := opencl.Facts{Type: khr.DEVICE_TYPE_CPU}
	require.NoError(t, Start(nil, unsafe.Pointer(&frontHandles[0]), unsafe.Pointer(&frontHandles[1]), make([]byte, cells*int(cellSize)), facts))
	return func() (Word, error) { return created(platform.NewContextFromType(nil, khr.DEVICE_TYPE_ALL)) }
}

func TestReleasedHandlesAreReusedLate(t *testing.T) {
	create := startWith(t, 4*quarantine)
	lastUse := map[Word]int{}
	for i := range 3 * quarantine {
		handle, err := create()
		require.NoError(t, err)
		if before, reused := lastUse[handle]; reused {
			require.Greater(t, i-before, quarantine)
		}
		lastUse[handle] = i
		require.NoError(t, opencl.Release(object[*opencl.Context](handle)))
		require.Nil(t, handles.lookup(handle))
		require.EqualValues(t, dispatchTable, pointer[cell](handle).dispatch, "the loader still reads it")
	}
	assert.Len(t, lastUse, quarantine+1)
}

func TestRunningOutOfHandles(t *testing.T) {
	create := startWith(t, 1)
	only, err := create()
	require.NoError(t, err)
	none, err := create()
	assert.Zero(t, none)
	assert.ErrorContains(t, err, "CL_OUT_OF_HOST_MEMORY")

	require.NoError(t, opencl.Release(object[*opencl.Context](only)))
	again, err := create()
	require.NoError(t, err)
	assert.Equal(t, only, again)
}
