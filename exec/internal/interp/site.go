package interp

import "github.com/weftcl/weft/internal/ir"

// Site numbers an instruction together with the calls that led to it. The sites of a launch are dense
// and count from 1.
type Site uint32

// siteTable is a tree of calls, grown on demand.
type siteTable struct {
	nodes  []siteNode // by site
	known  map[siteNode]Site
	latest []Site // by pc
}

type siteNode struct {
	caller Site
	pc     int32
}

func newSiteTable(p *Program) *siteTable {
	return &siteTable{nodes: []siteNode{{pc: -1}}, known: map[siteNode]Site{}, latest: make([]Site, len(p.code))}
}

// caller returns the call through which a lane came to an instruction, or nil in the entry function.
func (m *Machine) caller(in *inst, lane uint8) *inst {
	if in.frame == m.launch.Program.entry {
		return nil
	}
	return &m.code[m.row(in.frame.link)[lane]-1]
}

// Site returns where a work-item stands.
func (m *Machine) Site(item int) Site { return m.siteOf(m.inst, uint8(item-m.warp.first)) }

func (m *Machine) siteOf(in *inst, lane uint8) Site {
	t, node := m.sites, siteNode{pc: in.pc}
	if call := m.caller(in, lane); call != nil {
		node.caller = m.siteOf(call, lane)
	}
	site := t.latest[in.pc]
	if t.nodes[site] != node {
		site = t.known[node]
		if site == 0 {
			site, t.nodes = Site(len(t.nodes)), append(t.nodes, node)
			t.known[node] = site
		}
		t.latest[in.pc] = site
	}
	return site
}

// Stack returns the instruction of a site, then the calls that led to it.
func (m *Machine) Stack(site Site) (stack []*ir.Value) {
	for ; site != 0; site = m.sites.nodes[site].caller {
		stack = append(stack, m.code[m.sites.nodes[site].pc].value)
	}
	return stack
}
