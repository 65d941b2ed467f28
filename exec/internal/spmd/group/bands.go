package group

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

// A band is the rows that the wide body takes together, mostly one. The general body takes them in turn.

// eachBand emits body for every band of so many rows, with the position at its first.
func (l *itemLoop) eachBand(rows *ir.Value, body func()) {
	out, height := l.out, int64(l.region.Rows)
	if height == 0 {
		out.CountTo(rows, func(y *ir.Value) {
			l.position[1] = y
			body()
		})
		return
	}
	out.CountTo(out.BinaryInt(ir.OpUDiv, out.BinaryInt(ir.OpAdd, rows, height-1), height), func(band *ir.Value) {
		l.position[1] = kernel.Exact(out.BinaryInt(ir.OpMul, band, height))
		l.rowsLeft = out.Binary(ir.OpSub, rows, l.position[1])
		body()
	})
}

func (l *itemLoop) leaveUnlessBandIsFull(fallback *ir.Block) {
	height := l.region.Rows
	if height > 0 && (!l.k.KnowsLocalSize() || l.k.LocalSize[l.k.Axis(1)]%height != 0) {
		l.out.LeaveIf(l.out.BinaryInt(ir.OpSLt, l.rowsLeft, int64(height)), fallback)
	}
}

func (l *itemLoop) eachRowOfBand(body func()) {
	if l.region.Rows == 0 {
		body()
		return
	}
	first := l.position[1]
	l.out.CountTo(l.out.BinaryInt(ir.OpSMin, l.rowsLeft, int64(l.region.Rows)), func(row *ir.Value) {
		l.position[1] = kernel.Exact(l.out.Binary(ir.OpAdd, first, row))
		body()
	})
	l.position[1] = first
}
