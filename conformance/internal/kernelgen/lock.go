package kernelgen

import "strings"

// lock is a word, and the account of the ledger that it protects. The words of racy from 2 on are locks.
type lock struct {
	word, account string
	needs         features
	// inOneGroup is set if its holder shares a thread with those who wait, so that a generous limit on tries
	// is never reached. The system may keep another thread from running for any time.
	inOneGroup bool
}

var lockChoices = []lock{
	{word: "(racy + 2)", account: "4"},
	{word: "(racy + 8 + group)", account: "8 + TOTAL + group", needs: inKernel | knownGroups, inOneGroup: true},
	{word: "latch", account: "8 + 2 * TOTAL + group", needs: inKernel | localMemory, inOneGroup: true},
}

// backOff makes a loop large, and keeps its variable delay in use.
const backOff = "for (int j = 0; j < 16; j++) { delay ^= delay << 13; delay ^= delay >> 17; delay ^= delay << 5; } if (delay == 1) (void)*racy;"

// In the loops that take a lock, TRY is one attempt and WORK the critical section, which ends by giving it back.
var (
	endlessLoops = []string{
		"while (!TRY); WORK", "for (bool done = false; !done;) if (TRY) { WORK done = true; }", "for (;;) if (TRY) { WORK break; }",
		"while (*LOCK || !TRY); WORK", "for (uint pause = 1; !TRY; pause = pause * 2 % 7) for (uint j = 0; j < pause; j++) (void)*LOCK; WORK",
	}
	patientLoops = []string{
		"for (int tries = 0; tries < 100000; tries++) if (TRY) { WORK break; }", "for (uint tries = n + 100000; tries > 0; tries--) if (TRY) { WORK break; }",
		"{ int tries = 0; while (tries < 100000 && !TRY) tries++; if (tries < 100000) { WORK } }",
		"{ bool mine = false; for (int tries = 0; tries < 100000 && !mine; tries++) mine = TRY; if (mine) { WORK } }",
		"{ bool done = false; for (int tries = 0; !done && tries < 100000; tries++) if (TRY) { WORK done = true; } }",
		"{ int tries = 100000; do { if (*LOCK) continue; if (TRY) { WORK break; } } while (--tries); }",
		"for (uint tries = 0, delay = gid; tries < 100000; tries++) { if (TRY) { WORK break; } " + backOff + " }",
		"{ bool done = false; for (int tries = 0; tries < 4; tries++) if (!done && TRY) { WORK done = true; } }",
	}
	hastyLoops = []string{"if (TRY) { WORK }", "for (int tries = 0; tries < 3; tries++) if (TRY) { WORK break; }", "for (uint tries = n & 63; tries; tries--) if (TRY) { WORK break; }"}
)

func lockRules() []rule {
	return []rule{
		{class: statement, needs: locks | hasLedger | outsideLoops, weight: 3, compose: (*generator).lockedUpdate},
		// One work-item holds a lock for its group, across barriers.
		{class: statement, needs: locks | inKernel | knownGroups | allArrive | outsideLoops, weight: 0.5, forms: []string{
			"if (lid == 0) while (atomic_xchg(racy + 3, 1)); SYNC if (lid == ITEMS - 1) { credits[5] += gid; atomic_add(debits + 5, gid); } SYNC if (lid == 0) atomic_xchg(racy + 3, 0);",
		}},
		// A ticket lock, whose word counts the tickets in its upper half and those served in its lower.
		{class: statement, needs: locks | inKernel | knownGroups | outsideLoops, weight: 0.5, forms: []string{
			"{ volatile global uint *p = racy + 8 + TOTAL + group; uint mine = atomic_add(p, 0x10000) >> 16; while ((*p & 0xFFFF) != mine); " +
				"credits[8 + 3 * TOTAL + group] += gid; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_inc(p); atomic_add(debits + 8 + 3 * TOTAL + group, gid); }",
			"{ volatile global uint *p = racy + 8 + TOTAL + group; uint mine = atomic_add(p, 0x10000) >> 16; " +
				"for (uint tries = 0, delay = gid; tries < 100000 && (*p & 0xFFFF) != mine; tries++) { " + backOff + " } " +
				"if ((*p & 0xFFFF) == mine) { credits[8 + 3 * TOTAL + group] += gid; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_inc(p); } " +
				"atomic_add(debits + 8 + 3 * TOTAL + group, gid); }",
		}},
		{class: statement, needs: subGroups | races | outsideLoops, weight: 0.5, forms: []string{
			"if (get_sub_group_local_id() == 0) { while (atomic_xchg(racy + 4, 1)); credits[6] += gid; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(racy + 4, 0); atomic_add(debits + 6, gid); }",
		}},
	}
}

// lockedUpdate credits an account with plain accesses under a lock, and debits it atomically. A work-item that
// must get the lock is debited in any case, and one that may give up only if it has not.
func (g *generator) lockedUpdate(s scope) string {
	l := pick(g, lockChoices...)
	if !s.has(l.needs) {
		return ""
	}
	const debit = "atomic_add(debits + ACCOUNT, amount); "
	work := "r = credits[ACCOUNT]; credits[ACCOUNT] = r + amount; mem_fence(CLK_GLOBAL_MEM_FENCE); "
	before, loop := debit, pick(g, endlessLoops...)
	switch {
	case g.chance(25):
		before, work, loop = "", debit+work, pick(g, hastyLoops...)
	case l.inOneGroup && g.chance(60):
		loop = pick(g, patientLoops...)
	}
	try, release := g.lockOperations(l, s)
	loop = strings.NewReplacer("TRY", try, "WORK", work+release).Replace(loop)
	if s.has(together) && g.chance(60) {
		loop += " debits[8 + gid] += r; SYNC credits[8 + gid] += r;"
	}
	return strings.NewReplacer("LOCK", l.word, "ACCOUNT", l.account).Replace("{ uint amount = <u>, r = 0; " + before + loop + " }")
}

func (g *generator) lockOperations(l lock, s scope) (try, release string) {
	switch {
	case s.has(version3) && g.chance(30):
		return "!atomic_exchange_explicit(LOCK, 1, memory_order_acquire)", "atomic_store_explicit(LOCK, 0, memory_order_release);"
	case !l.needs.has(localMemory) && g.chance(25):
		try = "try_lock(LOCK)"
	default:
		try = pick(g, "!atomic_xchg(LOCK, 1)", "(atomic_cmpxchg(LOCK, 0, 1) == 0)", "!atomic_or(LOCK, 1)", "!atomic_inc(LOCK)", "!atomic_max(LOCK, 1)")
	}
	return try, pick(g, "atomic_xchg(LOCK, 0);", "atomic_and(LOCK, 0);")
}
