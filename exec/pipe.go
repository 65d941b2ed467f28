package exec

import "github.com/weftcl/weft/exec/internal/abi"

// pipeHeaderSize is the size of __weft_pipe in the built-in library. That starts with the size and the
// number of the packets, which follow it.
const pipeHeaderSize = 3 * Alignment

// AllocatePipe returns the memory of an empty pipe, which a kernel takes as a BufferArg.
func AllocatePipe(packetSize, packets uint32) (*Memory, error) {
	m, err := Allocate(pipeHeaderSize + int64(packetSize)*int64(packets))
	if err != nil {
		return nil, err
	}
	abi.Encode(m.Bytes(), 4, uint64(packetSize))
	abi.Encode(m.Bytes()[4:], 4, uint64(packets))
	return m, nil
}
