package exec

import (
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// profiler counts how work-items go through the user's functions.
type profiler struct {
	byFunc   map[*ir.Func]*profile
	profiles []*profile
}

type profile struct {
	f      *ir.Func
	blocks []inspect.BlockCount // by block ID
	chosen []uint64             // by value ID
}

func (p *profiler) of(f *ir.Func) *profile {
	counts := p.byFunc[f]
	if counts == nil {
		counts = &profile{f, make([]inspect.BlockCount, f.NumBlocks()), make([]uint64, f.NumValues())}
		p.byFunc[f], p.profiles = counts, append(p.profiles, counts)
	}
	return counts
}

func (p *profiler) Enter(b *ir.Block, items int) { p.of(b.Func).blocks[b.ID].Entered += uint64(items) }

func (p *profiler) Leave(b *ir.Block, successor, items int) {
	p.of(b.Func).blocks[b.ID].Left[successor] += uint64(items)
}

func (p *profiler) Choose(v *ir.Value, items int) { p.of(v.Block.Func).chosen[v.ID] += uint64(items) }

func (p *profiler) addTo(session *inspect.Session) {
	for _, counts := range p.profiles {
		result := inspect.Profile{Func: counts.f}
		for _, b := range counts.f.Blocks {
			count := counts.blocks[b.ID]
			for _, v := range b.Values {
				if inspect.IsChoice(v) {
					count.Chosen = append(count.Chosen, counts.chosen[v.ID])
				}
			}
			result.Blocks = append(result.Blocks, count)
		}
		session.AddProfile(result)
	}
}
