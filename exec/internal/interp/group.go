package interp

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// patience is how many rounds a group's warps may spin before other groups get a turn.
	patience = 256
	// Groups that have begun and not ended are limited in number, and in their memory together.
	maxResidents      = 256
	maxResidentMemory = 256 << 20
)

// RunInTurn runs all the work-groups of a launch on the calling goroutine, in an order that only the seed
// changes. A group that seems to wait for another is set aside meanwhile. If not nil, observe makes the
// observer of each machine, and ended hears of each group's end.
func RunInTurn(l *Launch, observe func(*Machine) Observer, ended func()) (err error) {
	defer catch(&err)
	count := l.Header.NumGroups
	groups, sites := count[0]*count[1]*count[2], newSiteTable(l.Program)
	order, random := func(turn uint64) uint64 { return turn }, (*rand.Rand)(nil)
	if l.Seed != 0 {
		random = rand.New(rand.NewPCG(l.Seed, 0))
		order = permutation(groups, random)
	}
	var busy, idle []*Machine
	advance := func(m *Machine) bool {
		if !m.advance(patience) {
			return false
		}
		idle = append(idle, m)
		if ended != nil {
			ended()
		}
		return true
	}
	for next, limit := uint64(0), 1; next < groups || len(busy) > 0; busy = slices.DeleteFunc(busy, advance) {
		if next == groups || len(busy) == limit {
			continue
		}
		if len(idle) == 0 {
			m := &Machine{sites: sites, random: random}
			if err := m.bind(l); err != nil {
				return err
			}
			if observe != nil {
				m.startWatching(observe)
			}
			idle, limit = append(idle, m), min(max(maxResidentMemory/(8*len(m.cells)+len(m.storage)), 2), maxResidents)
		}
		m := idle[len(idle)-1]
		m.startGroup(order(next))
		idle, busy, next = idle[:len(idle)-1], append(busy, m), next+1
	}
	return nil
}

// permutation returns an order of n things that takes no memory: a stride with no factor in common with n.
func permutation(n uint64, random *rand.Rand) func(uint64) uint64 {
	start, stride := random.Uint64N(n), random.Uint64N(n)
	for gcd(stride, n) != 1 {
		stride++
	}
	return func(turn uint64) uint64 {
		high, low := bits.Mul64(turn, stride)
		return (bits.Rem64(high, low, n) + start) % n
	}
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (m *Machine) startGroup(index uint64) {
	count := &m.launch.Header.NumGroups
	m.groupIndex, m.group = index, [3]uint64{index % count[0], index / count[0] % count[1], index / count[0] / count[1]}
	m.size, m.stuck = m.launch.Header.GroupSize(m.group), 0
	m.stall.startGroup()
	m.turns, m.started, m.strays = resize(m.turns, (m.groupSize()+m.width-1)/m.width), false, 0
	for i := range m.turns {
		m.turns[i] = i
	}
	m.shuffle()
	if m.observer != nil {
		m.poisonStorage(m.localStart, len(m.storage)-m.localStart)
		m.observer.Start()
	}
}

func (m *Machine) shuffle() {
	if m.random != nil {
		m.random.Shuffle(len(m.turns), func(i, j int) { m.turns[i], m.turns[j] = m.turns[j], m.turns[i] })
	}
}

// advance runs the group and reports whether it has ended. It pauses after so many rounds in which a warp
// gave way, unless that number is 0.
func (m *Machine) advance(rounds int) bool {
	for {
		spinning, waiting := m.round()
		switch {
		case spinning:
			rounds--
			if rounds == 0 {
				return false
			}
		case waiting: // A barrier opens once no work-item can go on, so those that have returned count as arrived.
			if m.observer != nil {
				m.observer.Release()
			}
			for i := range m.warps {
				m.warps[i].resume(&m.warps[i].waiting)
			}
			m.shuffle()
		default:
			if m.observer != nil {
				m.observer.End()
			}
			return true
		}
	}
}

// round gives each warp a turn.
func (m *Machine) round() (spinning, waiting bool) {
	sharesRows := len(m.warps) < len(m.turns)
	for _, n := range m.turns {
		w := &m.warps[n%len(m.warps)]
		m.warp, m.regions[regionWarp] = w, w.rows
		if !m.started {
			m.startWarp(n * m.width)
		}
		for m.runWarp(); sharesRows && len(w.ready) > 0; {
			m.runWarp()
		}
		spinning, waiting = spinning || len(w.ready) > 0, waiting || len(w.waiting) > 0
	}
	m.started = true
	return spinning, waiting
}
