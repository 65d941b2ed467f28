package checker

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
)

// cause is what the repeats of a finding share. Counting by it spares them all the work of wording.
type cause struct {
	kind        inspect.Kind
	site, other interp.Site
	object      interp.ObjectID
}

type report struct {
	inspect.Finding
	// excuse, if not nil, is a read that makes this a race only if it is never retried.
	excuse *site
}

// report counts an occurrence. If that is the first, it returns the report for the caller to word.
func (g *group) report(c cause, localID int) *report {
	key := c
	if c.kind == inspect.DataRace { // either party may come first
		key.site, key.other = min(c.site, c.other), max(c.site, c.other)
	}
	if r := g.reported[key]; r != nil {
		r.Count++
		return nil
	}
	r := &report{Finding: inspect.Finding{Kind: c.kind, Kernel: g.kernel.Name, Place: g.place(c.site, g.item(localID)), Count: 1}}
	g.reported[key], g.reports = r, append(g.reports, r)
	return r
}

func (g *group) item(localID int) item { return g.first + item(localID) }

// place returns a site as the user wrote it, and so without the insides of built-ins.
func (g *group) place(id interp.Site, who item) inspect.Place {
	var place inspect.Place
	for _, v := range g.site(id).stack {
		if v.Block.Func.Pos == nil {
			continue
		}
		if place.Stack == nil {
			place = inspect.PlaceOf(v.Pos)
		}
		place.Stack = append(place.Stack, inspect.Frame{Function: sourceName(v.Block.Func), Position: inspect.PositionOf(v.Pos)})
	}
	place.WorkItem = g.workItem(who)
	return place
}

func (c *Checker) workItem(who item) *inspect.WorkItem {
	h := c.header
	group := coordinates(uint64(who/c.stride), h.NumGroups)
	local := coordinates(uint64(who%c.stride), h.GroupSize(group))
	w := &inspect.WorkItem{Local: slices.Clone(local[:h.WorkDim]), Group: slices.Clone(group[:h.WorkDim])}
	for d := range h.WorkDim {
		w.Global = append(w.Global, h.GlobalOffset[d]+group[d]*h.LocalSize[d]+local[d])
	}
	return w
}

func coordinates(index uint64, size [3]uint64) [3]uint64 {
	return [3]uint64{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}
