package spirv

import (
	"fmt"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// A pipe knows the size of its packets, so most rules leave the operands that repeat it unused.

func pipeStatements() []rule[statement] {
	return []rule[statement]{
		{280, "CommitReadPipe", doneInC("u", "commit_read_pipe(a, b)")},
		{281, "CommitWritePipe", doneInC("u", "commit_write_pipe(a, b)")},
		{287, "GroupCommitReadPipe", doneTogether("u", "$GROUP_commit_read_pipe(a, b)")},
		{288, "GroupCommitWritePipe", doneTogether("u", "$GROUP_commit_write_pipe(a, b)")},
	}
}

func pipeExpressions() []rule[expression] {
	return []rule[expression]{
		{274, "ReadPipe", transfer("read_pipe", false)},
		{275, "WritePipe", transfer("write_pipe", false)},
		{276, "ReservedReadPipe", transfer("read_pipe", true)},
		{277, "ReservedWritePipe", transfer("write_pipe", true)},
		{278, "ReserveReadPipePackets", inC("u", "reserve_read_pipe(a, b)")},
		{279, "ReserveWritePipePackets", inC("u", "reserve_write_pipe(a, b)")},
		{282, "IsValidReserveId", inC("u", "is_valid_reserve_id(a)")},
		{283, "GetNumPipePackets", inC("u", "get_pipe_num_packets(a)")},
		{284, "GetMaxPipePackets", inC("u", "get_pipe_max_packets(a)")},
		{285, "GroupReserveReadPipePackets", together("u", "$GROUP_reserve_read_pipe(a, b)")},
		{286, "GroupReserveWritePipePackets", together("u", "$GROUP_reserve_write_pipe(a, b)")},
	}
}

// transfer is the rule for moving one packet.
func transfer(name string, reserved bool) expression {
	return func(f *function, t *dataType) *ir.Value {
		args := []argument{f.operand(kindPipe).as(unsigned)}
		if reserved {
			args = append(args, f.operand(kindHandle).as(unsigned), f.operand(kindInt).as(unsigned))
		}
		address := f.operand(kindPointer).Value
		packet := fmt.Sprintf("__typeof__(uchar[%d])", f.integer())
		args[0].spelling = strings.Replace(args[0].spelling, "uchar", packet, 1)
		args = append(args, argument{address, fmt.Sprintf("%s %s*", address.Type.Space, packet)})
		return f.callLibrary(t, callOf(name, len(args)), args...)
	}
}
