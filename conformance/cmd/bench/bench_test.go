//go:build linux && (amd64 || arm64)

package main

import (
	"encoding/xml"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHeaderGivesTheLaunch(t *testing.T) {
	h, err := parseHeader("// A kernel.\r\n// global: 64 2\r\n// local: 8 1\n// arg: buffer int 3 7 7\n" +
		"// arg: float 1\n// arg: local 32\n// arg: image 2 3\n// outliers: 0.5\nkernel void run() {}")
	require.NoError(t, err)
	assert.Equal(t, [][]uintptr{{64, 2}, {8, 1}}, [][]uintptr{h.global, h.local})
	assert.Equal(t, []byte{7, 0, 0, 0, 7, 0, 0, 0, 7, 0, 0, 0}, h.args[0].data)
	assert.Equal(t, argument{kind: "value", elem: elements["float"], data: []byte{0, 0, 0x80, 0x3f}}, h.args[1])
	assert.EqualValues(t, 32, h.args[2].sizes[0])
	assert.Len(t, h.args[3].data, 24)

	for _, bad := range []string{"", "// global: x", "// global: 1\n// local: 1 1", "// global: 1\n// arg: quad 1"} {
		_, err := parseHeader(bad)
		assert.Error(t, err, bad)
	}
}

func TestOnlyFloatsHaveATolerance(t *testing.T) {
	h, float, integer := &header{tolerance: 0.01}, elements["float"], elements["int"]
	assert.NoError(t, h.check(float, float.append(nil, 1005), float.append(nil, 1000)))
	assert.Error(t, h.check(float, float.append(nil, 1015), float.append(nil, 1000)))
	assert.Error(t, h.check(integer, integer.append(nil, 1005), integer.append(nil, 1000)))
}

func TestReportLeavesFailuresOutOfTheMeans(t *testing.T) {
	times := func(run float64) figures { return figures{runTime: run, buildTime: 10 * run} }
	r := report{
		drivers: []driver{{name: "A|<"}, {name: "B"}, {name: "Weft"}},
		latency: row{figures: make([]figures, 3)},
	}
	r.add("a/first", row{"one", []figures{times(4), times(2), times(1)}})
	r.add("a/first", row{"<two>", []figures{nil, times(16), times(2)}})
	r.add("a/first", row{"three", []figures{times(1), times(1), nil}})
	r.add("b/second", row{"four", []figures{times(1), times(3), times(2)}})
	assert.True(t, r.weftFailed())
	tables := r.tables()
	assert.Contains(t, tables, `| Against A\|< |`)
	assert.Contains(t, tables, "| Run, first | 4.00x | 4.00x | 4.00x | 2.00x (one) |\n")
	assert.Contains(t, tables, "| Run, second | 0.50x | 1.50x | 0.50x | 0.50x (four) |\n")
	assert.Contains(t, tables, "| <two> | failed | 16.0 | 2.00 | 8.00x | failed | 160 | 20.0 |\n")
	assert.Contains(t, tables, "| three | 1.00 | 1.00 | failed | none |")

	var chart struct {
		Panels []struct {
			Texts []string `xml:"text"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal(r.chart(), &chart))
	require.Len(t, chart.Panels, 2)
	axis := []string{"0.5x", "1x", "2x", "4x", "8x"}
	assert.Equal(t, slices.Concat([]string{"first", "Geometric mean 4.00x, lowest 2.00x (one)"}, axis, []string{"<two>", "8.00x", "one", "2.00x"}),
		chart.Panels[0].Texts)
	assert.Equal(t, slices.Concat([]string{"second", "Geometric mean 0.50x, lowest 0.50x (four)"}, axis, []string{"four", "0.50x"}),
		chart.Panels[1].Texts)
}

func TestScalingTakesEachMedianApart(t *testing.T) {
	turns := []turn{{1.9, 1}, {1.1, 2}, {1.7, 9}}
	assert.Equal(t, []string{"k", "1.70x", "2.00x"}, medianGains("k", turns))
	assert.Equal(t, []string{"k", "1.50x", "1.50x"}, medianGains("k", turns[:2]))
}
