//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth, rowHeight, barHeight = 720, 18, 12
	chartTop, chartBottom            = 58, 34
	plotLeft, plotRight              = 150, 670
)

// chart draws Weft's speed-up over the best peer, as bars from 1x on a logarithmic axis.
func (r *report) chart() []byte {
	speedUp := func(k row) float64 { return k.speedUp(runTime, k.peers()...) }
	kernels := slices.DeleteFunc(slices.Clone(r.kernels), func(k row) bool { return math.IsNaN(speedUp(k)) })
	slices.SortStableFunc(kernels, func(a, b row) int { return cmp.Compare(speedUp(b), speedUp(a)) })
	low, high := -1.0, 1.0 // powers of two
	for _, k := range kernels {
		low, high = min(low, math.Floor(math.Log2(speedUp(k)))), max(high, math.Ceil(math.Log2(speedUp(k))))
	}
	x := func(power float64) float64 { return plotLeft + (plotRight-plotLeft)*(power-low)/(high-low) }
	bottom := chartTop + rowHeight*len(kernels)

	var svg bytes.Buffer
	draw := func(format string, args ...any) { _, _ = fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#24292f">`,
		chartWidth, bottom+chartBottom)
	draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	peers := len(r.drivers) - 1
	draw(`<text x="16" y="24" font-size="15" font-weight="bold">Kernel speed of Weft over the best of %s</text>`,
		html.EscapeString(strings.Join(r.titles("%s")[:peers], " and ")))
	draw(`<text x="16" y="42" fill="#57606a">Geometric mean %s. Logarithmic scale; left of 1x, Weft is slower.</text>`,
		ratio(r.meanSpeedUp(runTime, 0, peers)))
	for power := low; power <= high; power++ {
		draw(`<path d="M%.1f %d V%d" stroke="#d8dee4"/>`, x(power), chartTop, bottom)
		draw(`<text x="%.1f" y="%d" text-anchor="middle" fill="#57606a">%gx</text>`, x(power), bottom+rowHeight, math.Exp2(power))
	}
	for i, k := range kernels {
		y, end, colour := chartTop+rowHeight*i+(rowHeight-barHeight)/2, x(math.Log2(speedUp(k))), "#0969da"
		if speedUp(k) < 1 {
			colour = "#bc4c00"
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-8, y+barHeight-2, html.EscapeString(k.name))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`, min(x(0), end), y, math.Abs(end-x(0)), barHeight, colour)
		draw(`<text x="%.1f" y="%d">%s</text>`, max(x(0), end)+5, y+barHeight-2, ratio(speedUp(k)))
	}
	draw(`</svg>`)
	return svg.Bytes()
}
