package opencl

import (
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

const maxPacketSize = 64 << 10

// pipe is what the host may know of a pipe. Only kernels see its contents.
type pipe struct{ packetSize, packets uint32 }

// NewPipe is clCreatePipe.
func (c *Context) NewPipe(flags uint64, packetSize, packets uint32, properties *uintptr) (*Mem, error) {
	const pipeFlags = khr.MEM_READ_WRITE | khr.MEM_HOST_NO_ACCESS
	if err := c.check(); err != nil {
		return nil, err
	}
	switch size := uint64(packetSize) * uint64(packets); {
	case flags&^pipeFlags != 0:
		return nil, invalidValue("a pipe takes no flags but CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS")
	case properties != nil:
		return nil, invalidValue("a pipe takes no properties")
	case packetSize == 0 || packetSize > maxPacketSize:
		return nil, Errorf(khr.INVALID_PIPE_SIZE, "a packet has %d bytes; it must have from 1 to %d", packetSize, maxPacketSize)
	case packets == 0:
		return nil, Errorf(khr.INVALID_PIPE_SIZE, "a pipe must have room for a packet")
	case !allocatable(size):
		return nil, Errorf(khr.MEM_OBJECT_ALLOCATION_FAILURE, "the packets take %d bytes, and the limit is %d", size, maxAllocation())
	case flags == 0:
		flags = pipeFlags
	}
	memory, err := exec.AllocatePipe(packetSize, packets)
	if err != nil {
		return nil, &Error{Code: khr.MEM_OBJECT_ALLOCATION_FAILURE, Reason: err}
	}
	m := &Mem{context: c, flags: flags, memory: memory, pipe: &pipe{packetSize, packets}}
	c.hold()
	m.create()
	return m, nil
}

func (m *Mem) checkPipe() error {
	if m.check() != nil || m.pipe == nil {
		return invalidHandle(khr.INVALID_MEM_OBJECT, "pipe")
	}
	return nil
}

// PipeInfo is clGetPipeInfo.
func (m *Mem) PipeInfo(name uint32) (any, error) {
	if err := m.checkPipe(); err != nil {
		return nil, err
	}
	switch name {
	case khr.PIPE_PACKET_SIZE:
		return m.pipe.packetSize, nil
	case khr.PIPE_MAX_PACKETS:
		return m.pipe.packets, nil
	case khr.PIPE_PROPERTIES:
		return m.properties, nil
	}
	return nil, unknownQuery(name)
}

func (k *Kernel) checkPipeArg(index uint32, m *Mem) error {
	switch packet := k.Args[index].Layout; {
	case m.checkPipe() != nil:
		return k.ArgError(khr.INVALID_MEM_OBJECT, index, "needs a pipe that has not been released")
	case packet != nil && packet.Size > int64(m.pipe.packetSize):
		return k.ArgError(khr.INVALID_ARG_VALUE, index, "has packets of %d bytes, but the pipe's hold %d", packet.Size, m.pipe.packetSize)
	}
	return nil
}

func pipeLimit(name uint32) any {
	switch name {
	case khr.DEVICE_PIPE_SUPPORT:
		return true
	case khr.DEVICE_PIPE_MAX_PACKET_SIZE:
		return uint32(maxPacketSize)
	case khr.DEVICE_MAX_PIPE_ARGS:
		return uint32(32)
	case khr.DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: // a reservation costs nothing, so any number would do
		return uint32(1024)
	}
	return nil
}
