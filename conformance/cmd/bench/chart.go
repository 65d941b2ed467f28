//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's measures, in pixels. Those across are within a panel.
const (
	panelWidth, rowHeight, barHeight = 450, 18, 12
	chartTop, chartBottom            = 98, 34
	margin, plotLeft, plotRight      = 16, 120, 400
)

// chart is a picture with one panel for each set, side by side and on the same scale.
type chart struct {
	bytes.Buffer
	low, high float64 // the ends of the axis, as powers of two
	bottom    int
}

// chart draws Weft's speed-up over the best peer, as bars from 1x on a logarithmic axis.
func (r *report) chart() []byte {
	c, peers := chart{low: -1, high: 1, bottom: chartTop}, len(r.drivers)-1
	for _, s := range r.sets {
		for i, k := range s.ranked(runTime) {
			power := math.Log2(k.overBestPeer(runTime))
			c.low, c.high = min(c.low, math.Floor(power)), max(c.high, math.Ceil(power))
			c.bottom = max(c.bottom, chartTop+rowHeight*(i+1))
		}
	}
	c.draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#24292f">`,
		panelWidth*len(r.sets), c.bottom+chartBottom)
	c.draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	c.draw(`<text x="%d" y="24" font-size="15" font-weight="bold">Speed of Weft over the best of %s</text>`,
		margin, html.EscapeString(strings.Join(r.titles("%s")[:peers], " and ")))
	c.draw(`<text x="%d" y="42" fill="#57606a">Logarithmic scale; left of 1x, Weft is slower.</text>`, margin)
	for i, s := range r.sets {
		c.draw(`<g transform="translate(%d)">`, panelWidth*i)
		c.draw(`<text x="%d" y="70" font-size="13" font-weight="bold">%s</text>`, margin, html.EscapeString(s.name()))
		c.draw(`<text x="%d" y="86" fill="#57606a">Geometric mean %s, lowest %s</text>`,
			margin, ratio(s.meanSpeedUp(runTime, 0, peers)), html.EscapeString(s.lowest(runTime)))
		c.drawAxis()
		for rank, k := range s.ranked(runTime) {
			c.drawBar(rank, k.name, k.overBestPeer(runTime))
		}
		c.draw(`</g>`)
	}
	c.draw(`</svg>`)
	return c.Bytes()
}

func (c *chart) draw(format string, args ...any) { _, _ = fmt.Fprintf(c, format+"\n", args...) }

func (c *chart) x(power float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(power-c.low)/(c.high-c.low)
}

func (c *chart) drawAxis() {
	for power := c.low; power <= c.high; power++ {
		c.draw(`<path d="M%.1f %d V%d" stroke="#d8dee4"/>`, c.x(power), chartTop, c.bottom)
		c.draw(`<text x="%.1f" y="%d" text-anchor="middle" font-size="10" fill="#57606a">%gx</text>`, c.x(power), c.bottom+rowHeight, math.Exp2(power))
	}
}

func (c *chart) drawBar(rank int, name string, speedUp float64) {
	y, colour := chartTop+rowHeight*rank+(rowHeight-barHeight)/2, "#0969da"
	if speedUp < 1 {
		colour = "#bc4c00"
	}
	start, end := c.x(0), c.x(math.Log2(speedUp))
	c.draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-8, y+barHeight-2, html.EscapeString(name))
	c.draw(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`, min(start, end), y, math.Abs(end-start), barHeight, colour)
	c.draw(`<text x="%.1f" y="%d">%s</text>`, max(start, end)+5, y+barHeight-2, ratio(speedUp))
}
