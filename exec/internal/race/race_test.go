package race

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// runHeat gives two threads laps of the times that lapTime makes up, until the heat ends.
func runHeat(allowance time.Duration, lapTime func(lap int, side Side) float64) (result Result, laps int) {
	h := NewHeat(2, allowance)
	for ended := false; !ended; laps++ {
		side := h.Next(laps % 2)
		result, ended = h.Add(laps%2, Lap{Side: side, Work: 100, Time: time.Duration(lapTime(laps/2, side))})
	}
	return result, laps
}

func TestTheFasterSideWinsThroughNoise(t *testing.T) {
	for speed, wanted := range map[float64][2]int{0.5: {0, 0}, 0.9: {0, 10}, 1.3: {900, 1000}, 3: {980, 1000}} {
		wins := 0
		for seed := range uint64(1000) {
			chance := rand.New(rand.NewPCG(seed, 0))
			result, _ := runHeat(time.Hour, func(_ int, side Side) float64 {
				lap := 150e3 * math.Exp(0.2*chance.NormFloat64()) / math.Pow(speed, float64(side))
				if chance.IntN(50) == 0 { // the thread has lost its core
					lap += 4e6
				}
				return lap
			})
			wins += int(result.Winner)
		}
		assert.True(t, wanted[0] <= wins && wins <= wanted[1], "%d wins of 1000 at %v times the speed", wins, speed)
	}
}

func TestATieKeepsTheChampion(t *testing.T) {
	result, _ := runHeat(time.Hour, func(int, Side) float64 { return 1e5 })
	assert.Equal(t, Champion, result.Winner)
	assert.InDelta(t, 1, result.Speed, 1e-9)
}

func TestCheapPiecesCountForLittle(t *testing.T) {
	result, _ := runHeat(time.Hour, func(lap int, side Side) float64 {
		if lap/2%4 == 0 {
			return [...]float64{1e6, 2e6}[side]
		}
		return [...]float64{2e3, 1e3}[side]
	})
	assert.Equal(t, Champion, result.Winner)
}

func TestASlowChallengerIsStoppedAtItsAllowance(t *testing.T) {
	result, laps := runHeat(time.Second, func(_ int, side Side) float64 { return [...]float64{1e9, 7e9}[side] })
	assert.Equal(t, Champion, result.Winner)
	assert.InDelta(t, 6e9, float64(result.Lost), 1e3)
	assert.Equal(t, 3, laps)
}

func TestBudget(t *testing.T) {
	var b Budget
	b.Save(time.Microsecond)
	assert.False(t, b.Earn(shortRun-1, 0), "a short run pays nothing")
	assert.True(t, b.Earn(1, 0))
	assert.False(t, b.Earn(shortRun, 0), "only one thread is told")

	b.Spend(time.Second)
	b.Save(time.Second)
	assert.False(t, b.Earn(19*time.Second, 0))
	assert.False(t, b.Earn(time.Second, time.Second), "the laps are long")
	assert.True(t, b.Earn(0, 0))

	b.Rest(2)
	assert.False(t, b.Earn(20*time.Second, 0))
	assert.True(t, b.Earn(time.Second, 0))
}
