//go:build linux

package icd

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var soak = flag.Duration("soak", 2*time.Second, "how long TestManyThreads works; from a minute on, it also checks for growth")

func TestManyBuffers(t *testing.T) { assert.Empty(t, scenario(t, "many_buffers").output()) }

type usage struct{ rounds, kilobytes, mappings, threads int }

func peak(samples []usage) (most usage) {
	for _, s := range samples {
		most = usage{s.rounds, max(most.kilobytes, s.kilobytes), max(most.mappings, s.mappings), max(most.threads, s.threads)}
	}
	return most
}

func TestManyThreads(t *testing.T) {
	var samples []usage
	for line := range strings.Lines(scenario(t, "many_threads", fmt.Sprint(soak.Seconds())).output()) {
		var s usage
		_, err := fmt.Sscan(line, &s.rounds, &s.kilobytes, &s.mappings, &s.threads)
		require.NoError(t, err)
		samples = append(samples, s)
	}
	warm, late := peak(samples[:len(samples)/2]), peak(samples[len(samples)/2:])
	t.Logf("first half: %+v; second half: %+v", warm, late)
	assert.Positive(t, late.rounds)
	if *soak >= time.Minute {
		const slack = 1.15
		assert.Less(t, float64(late.kilobytes), slack*float64(warm.kilobytes))
		assert.Less(t, float64(late.mappings), slack*float64(warm.mappings))
		assert.Less(t, float64(late.threads), slack*float64(warm.threads))
	}
}
