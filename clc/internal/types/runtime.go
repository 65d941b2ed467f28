package types

import "sync"

// This file has the types of pipes, blocks and device-side enqueue.

// The handles, which are words that only the built-ins understand.
var (
	ReserveID   = &Type{Kind: KindReserveID}
	Queue       = &Type{Kind: KindQueue}
	DeviceEvent = &Type{Kind: KindDeviceEvent}
)

// IsHandle reports whether t is a reserve_id_t, a queue_t or a clk_event_t.
func (t *Type) IsHandle() bool { return t.Kind >= KindReserveID && t.Kind <= KindDeviceEvent }

// HasAccess reports whether t is an image or a pipe, which only a parameter can be.
func (t *Type) HasAccess() bool { return t.Kind == KindImage || t.Kind == KindPipe }

// IsBlock reports whether t is a reference to a block.
func (t *Type) IsBlock() bool { return t.Kind == KindBlock }

// PipeOf returns the type of a pipe of packets.
func PipeOf(packet *Type) *Type { return &Type{Kind: KindPipe, Elem: packet, Depth: packet.Depth + 1} }

// BlockOf returns the type of a block with the type of a function.
func BlockOf(function *Type) *Type {
	return &Type{Kind: KindBlock, Elem: function, Depth: function.Depth + 1}
}

// NDRange returns ndrange_t, with the members that clang gives it, on which SPIR-V modules rely.
var NDRange = sync.OnceValue(func() *Type {
	t, sizes := NewRecord("", false), ArrayOf(Size, 3)
	t.Record.Complete([]Field{
		{Name: "workDimension", Type: UInt}, {Name: "globalWorkOffset", Type: sizes},
		{Name: "globalWorkSize", Type: sizes}, {Name: "localWorkSize", Type: sizes},
	}, 0, 0)
	return t.Named("ndrange_t", 0)
})

// PredeclaredSince20 is Predeclared for the types of pipes and of device-side enqueue.
func PredeclaredSince20(name string) *Type {
	switch name {
	case "reserve_id_t":
		return ReserveID
	case "queue_t":
		return Queue
	case "clk_event_t":
		return DeviceEvent
	case "ndrange_t":
		return NDRange()
	case "kernel_enqueue_flags_t", "clk_profiling_info":
		return Int.Named(name, 0)
	}
	return nil
}
