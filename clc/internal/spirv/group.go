package spirv

import (
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// The scopes in which work-items act together.
const scopeWorkGroup, scopeSubGroup = 2, 3

// executionScope reads one, and returns the prefix of its built-ins.
func (f *function) executionScope() string {
	scope := f.integer()
	if scope == scopeSubGroup {
		return "sub_group"
	}
	if scope != scopeWorkGroup {
		f.failf("the scope must be Workgroup or Subgroup")
	}
	return "work_group"
}

// together is inC for an instruction whose first operand is a scope, for which $GROUP stands.
func together(signs, code string) expression {
	return func(f *function, t *dataType) *ir.Value {
		return inC(signs, strings.Replace(code, "$GROUP", f.executionScope(), 1))(f, t)
	}
}

func doneTogether(signs, code string) statement {
	return func(f *function) { together(signs, code)(f, &nothing) }
}

func groupStatements() []rule[statement] {
	return []rule[statement]{{260, "GroupWaitEvents", doneTogether("s", "wait_group_events(a, b)")}}
}

func groupExpressions() []rule[expression] {
	all := func(s sign, operation string) expression { return reduction(s, "", operation) }
	active := func(s sign, operation string) expression { return reduction(s, "non_uniform_", operation) }
	return []rule[expression]{
		{259, "GroupAsyncCopy", together("u", "async_$GROUP_strided_copy(a, b, c, d, e)")},
		{261, "GroupAll", together("s", "$GROUP_all(a)")},
		{262, "GroupAny", together("s", "$GROUP_any(a)")},
		{263, "GroupBroadcast", (*function).broadcast},
		{264, "GroupIAdd", all(signed, "add")},
		{265, "GroupFAdd", all(signed, "add")},
		{266, "GroupFMin", all(signed, "min")},
		{267, "GroupUMin", all(unsigned, "min")},
		{268, "GroupSMin", all(signed, "min")},
		{269, "GroupFMax", all(signed, "max")},
		{270, "GroupUMax", all(unsigned, "max")},
		{271, "GroupSMax", all(signed, "max")},
		{333, "GroupNonUniformElect", together("s", "$GROUP_elect()")},
		{334, "GroupNonUniformAll", together("s", "$GROUP_non_uniform_all(a)")},
		{335, "GroupNonUniformAny", together("s", "$GROUP_non_uniform_any(a)")},
		{336, "GroupNonUniformAllEqual", together("s", "$GROUP_non_uniform_all_equal(a)")},
		{337, "GroupNonUniformBroadcast", together("u", "$GROUP_non_uniform_broadcast(a, (uint)b)")},
		{338, "GroupNonUniformBroadcastFirst", together("u", "$GROUP_broadcast_first(a)")},
		{339, "GroupNonUniformBallot", together("u", "$GROUP_ballot(a)")},
		{340, "GroupNonUniformInverseBallot", together("u", "$GROUP_inverse_ballot(a)")},
		{341, "GroupNonUniformBallotBitExtract", together("u", "$GROUP_ballot_bit_extract(a, (uint)b)")},
		{342, "GroupNonUniformBallotBitCount", func(f *function, t *dataType) *ir.Value {
			name := f.executionScope() + "_ballot_" + choose(f.reader, "group operation", "bit_count", "inclusive_scan", "exclusive_scan")
			return inC("u", name+"(a)")(f, t)
		}},
		{343, "GroupNonUniformBallotFindLSB", together("u", "$GROUP_ballot_find_lsb(a)")},
		{344, "GroupNonUniformBallotFindMSB", together("u", "$GROUP_ballot_find_msb(a)")},
		{345, "GroupNonUniformShuffle", together("u", "$GROUP_shuffle(a, (uint)b)")},
		{346, "GroupNonUniformShuffleXor", together("u", "$GROUP_shuffle_xor(a, (uint)b)")},
		{347, "GroupNonUniformShuffleUp", together("u", "$GROUP_shuffle_up(a, (uint)b)")},
		{348, "GroupNonUniformShuffleDown", together("u", "$GROUP_shuffle_down(a, (uint)b)")},
		{349, "GroupNonUniformIAdd", active(signed, "add")},
		{350, "GroupNonUniformFAdd", active(signed, "add")},
		{351, "GroupNonUniformIMul", active(signed, "mul")},
		{352, "GroupNonUniformFMul", active(signed, "mul")},
		{353, "GroupNonUniformSMin", active(signed, "min")},
		{354, "GroupNonUniformUMin", active(unsigned, "min")},
		{355, "GroupNonUniformFMin", active(signed, "min")},
		{356, "GroupNonUniformSMax", active(signed, "max")},
		{357, "GroupNonUniformUMax", active(unsigned, "max")},
		{358, "GroupNonUniformFMax", active(signed, "max")},
		{359, "GroupNonUniformBitwiseAnd", active(signed, "and")},
		{360, "GroupNonUniformBitwiseOr", active(signed, "or")},
		{361, "GroupNonUniformBitwiseXor", active(signed, "xor")},
		{362, "GroupNonUniformLogicalAnd", active(signed, "logical_and")},
		{363, "GroupNonUniformLogicalOr", active(signed, "logical_or")},
		{364, "GroupNonUniformLogicalXor", active(signed, "logical_xor")},
		{4431, "GroupNonUniformRotateKHR", (*function).rotate},
		{5056, "ReadClockKHR", (*function).readClock},
	}
}

// reduction is the rule for the reductions and scans of one operation.
func reduction(s sign, family, operation string) expression {
	return func(f *function, t *dataType) *ir.Value {
		group := f.executionScope()
		form := choose(f.reader, "group operation", family+"reduce", family+"scan_inclusive", family+"scan_exclusive", "clustered_reduce")
		x := f.operand(lanes)
		return f.callLibrary(t, group+"_"+form+"_"+operation+"(a"+f.clusterSize()+")", x.as(s))
	}
}

// clusterSize reads the optional last operand, and returns it as one more argument.
func (f *function) clusterSize() string {
	if !f.more() {
		return ""
	}
	return ", " + strconv.FormatUint(f.integer(), 10) + "u"
}

func (f *function) broadcast(t *dataType) *ir.Value {
	group, x, id := f.executionScope(), f.operand(numbers), f.operand(kindInt)
	from := [...]string{"b", "b.x, b.y", "b.x, b.y, b.z"}[min(id.Type.Len(), 3)-1]
	return f.callLibrary(t, group+"_broadcast(a, "+from+")", x.as(unsigned), id.as(unsigned))
}

func (f *function) rotate(t *dataType) *ir.Value {
	name, x, delta := f.executionScope(), f.operand(numbers), f.scalarOperand(kindInt)
	if f.more() {
		name += "_clustered"
	}
	return f.callLibrary(t, name+"_rotate(a, (int)b"+f.clusterSize()+")", x.as(signed), delta.as(signed))
}

func (f *function) readClock(t *dataType) *ir.Value {
	scope := "device"
	switch f.integer() {
	case scopeWorkGroup:
		scope = "work_group"
	case scopeSubGroup:
		scope = "sub_group"
	}
	if t.isVector() {
		scope = "hilo_" + scope
	}
	return f.callLibrary(t, "clock_read_"+scope+"()")
}
