package spirv

// The library's private forms take a pipe of any type. Most leave unused the operands that give the size of a
// packet, which the pipe knows.

func pipeStatements() []rule[statement] {
	return []rule[statement]{
		{280, "CommitReadPipe", doneInC("u", "__weft_commit_read_pipe(a, b)")},
		{281, "CommitWritePipe", doneInC("u", "__weft_commit_write_pipe(a, b)")},
		{287, "GroupCommitReadPipe", doneTogether("u", "__weft_$GROUP_commit_read_pipe(a, b)")},
		{288, "GroupCommitWritePipe", doneTogether("u", "__weft_$GROUP_commit_write_pipe(a, b)")},
	}
}

func pipeExpressions() []rule[expression] {
	return []rule[expression]{
		{274, "ReadPipe", inC("u", "__weft_read_pipe(a, b, c, d)")},
		{275, "WritePipe", inC("u", "__weft_write_pipe(a, b, c, d)")},
		{276, "ReservedReadPipe", inC("u", "__weft_read_pipe(a, b, c, d, e, f)")},
		{277, "ReservedWritePipe", inC("u", "__weft_write_pipe(a, b, c, d, e, f)")},
		{278, "ReserveReadPipePackets", inC("u", "__weft_reserve_read_pipe(a, b)")},
		{279, "ReserveWritePipePackets", inC("u", "__weft_reserve_write_pipe(a, b)")},
		{282, "IsValidReserveId", inC("u", "is_valid_reserve_id(a)")},
		{283, "GetNumPipePackets", inC("u", "__weft_get_pipe_num_packets(a)")},
		{284, "GetMaxPipePackets", inC("u", "__weft_get_pipe_max_packets(a)")},
		{285, "GroupReserveReadPipePackets", together("u", "__weft_$GROUP_reserve_read_pipe(a, b)")},
		{286, "GroupReserveWritePipePackets", together("u", "__weft_$GROUP_reserve_write_pipe(a, b)")},
	}
}
