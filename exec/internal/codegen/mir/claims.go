package mir

import (
	"cmp"
	"math/bits"
	"slices"
)

// place is a register, or MaxRegs plus the offset of a slot in units of slotGrain.
type place int32

const slotGrain = 8

func slotAt(offset int32) place { return MaxRegs + place(offset/slotGrain) }

// claim says that a place holds at least the first bytes of a value.
type claim struct {
	value Value
	place place
	bytes int32
}

// ledger has the claims on the end of each block. A large function has millions, but few that differ, so those are
// numbered and a block has a sparse set of bits.
type ledger struct {
	claims  []claim
	numbers map[claim]int
	blocks  [][]claimWord // sorted by index
	pending int           // the claims of all blocks that have not been taken
}

type claimWord struct {
	index       int
	made, taken uint64
}

const wordBits = 64

func newLedger(blocks int) ledger {
	return ledger{numbers: map[claim]int{}, blocks: make([][]claimWord, blocks)}
}

// record makes a claim on the end of b, unless that was done before.
func (l *ledger) record(b *Block, c claim) {
	number, known := l.numbers[c]
	if !known {
		number = len(l.claims)
		l.numbers[c], l.claims = number, append(l.claims, c)
	}
	words := &l.blocks[b.Index]
	i, found := slices.BinarySearchFunc(*words, number/wordBits, func(w claimWord, index int) int { return cmp.Compare(w.index, index) })
	if !found {
		*words = slices.Insert(*words, i, claimWord{index: number / wordBits})
	}
	if word, bit := &(*words)[i], uint64(1)<<(number%wordBits); word.made&bit == 0 {
		word.made |= bit
		l.pending++
	}
}

// takeNew appends the claims on the end of b that it has not given before.
func (l *ledger) takeNew(claims []claim, b *Block) []claim {
	for i := range l.blocks[b.Index] {
		word := &l.blocks[b.Index][i]
		for fresh := word.made &^ word.taken; fresh != 0; fresh &= fresh - 1 {
			claims = append(claims, l.claims[word.index*wordBits+bits.TrailingZeros64(fresh)])
			l.pending--
		}
		word.taken = word.made
	}
	return claims
}
