package heap

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weftcl/weft/exec/internal/abi"
)

func TestSizeClassesAreTightAndDistinct(t *testing.T) {
	strides := map[*class]int{}
	for size := 0; size <= largestSmall; size += 64 {
		c, stride := classify(size)
		if strides[c] == 0 {
			strides[c] = stride
		}
		if stride != strides[c] || stride%abi.Align != 0 || stride < size+padding || stride > size+size/4+3*padding {
			t.Fatalf("size %d gets %d bytes in a class of %d", size, stride, strides[c])
		}
	}
}

func TestBlocksAreZeroedAlignedAndDisjoint(t *testing.T) {
	sizes := rapid.SampledFrom([]int64{0, 1, 128, 129, 5000, 300_000, largestSmall, largestSmall + 1, 2<<20 + 5})
	rapid.Check(t, func(t *rapid.T) {
		var live []Block
		marked := func(b Block, mark int) bool { return bytes.Count(b.Bytes, []byte{byte(mark)}) == len(b.Bytes) }
		for i, size := range rapid.SliceOfN(sizes, 1, 12).Draw(t, "sizes") {
			block, err := Allocate(size)
			require.NoError(t, err)
			require.True(t, len(block.Bytes) == int(size) && abi.Address(block.Bytes)%abi.Align == 0 && marked(block, 0))
			copy(block.Bytes, bytes.Repeat([]byte{byte(i + 1)}, int(size)))
			live = append(live, block)
			live[rapid.IntRange(0, i).Draw(t, "freed")].Free()
		}
		for i := range live {
			require.True(t, marked(live[i], i+1))
			live[i].Free()
		}
	})
}

func TestManySmallBlocksComeAndGo(t *testing.T) {
	blocks := make([]Block, 200_000)
	for i := range blocks {
		var err error
		blocks[i], err = Allocate(100)
		require.NoError(t, err)
	}
	for i := range blocks {
		blocks[i].Free()
	}
	c, _ := classify(100)
	assert.Len(t, c.open, 1, "slabs kept")
}

func TestImpossibleSizesAreErrors(t *testing.T) {
	for _, size := range []int64{-1, 1 << 50, math.MaxInt64} {
		_, err := Allocate(size)
		assert.ErrorIs(t, err, ErrOutOfMemory)
	}
}

func TestFreedLargeBlocksAreReusedWithinBounds(t *testing.T) {
	list := spareList{expiry: &time.Timer{}} // which never fires
	for i := range maxSpares + 3 {
		block, err := AllocateGuarded(largestSmall + 1 + int64(i))
		require.NoError(t, err)
		list.give(block)
	}
	_, oldest := list.take(largestSmall + 1)
	newest, ok := list.take(largestSmall + maxSpares + 3)
	assert.False(t, oldest)
	assert.True(t, ok)
	newest.Free()
	assert.True(t, list.dropAll())
	assert.Zero(t, list.bytes)
}
