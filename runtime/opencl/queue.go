package opencl

import (
	"context"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// Queue is a command queue.
type Queue struct {
	object
	context    *Context
	device     *Device
	flags      uint64
	properties properties
	id         uint64 // the queue_t of a queue on the device
	backlog
}

// NewQueue is clCreateCommandQueue.
func (c *Context) NewQueue(device *Device, flags uint64) (*Queue, error) {
	if err := c.checkDevices([]*Device{device}); err != nil {
		return nil, err
	}
	return c.newQueue(device, flags, nil)
}

// NewQueueWithProperties is clCreateCommandQueueWithProperties.
func (c *Context) NewQueueWithProperties(device *Device, list *uint64) (*Queue, error) {
	if err := c.checkDevices([]*Device{device}); err != nil {
		return nil, err
	}
	properties, err := readProperties(list, khr.INVALID_VALUE, khr.QUEUE_PROPERTIES, khr.QUEUE_SIZE)
	if err != nil {
		return nil, err
	}
	flags := properties.valueOr(khr.QUEUE_PROPERTIES, 0)
	if _, sized := properties.lookup(khr.QUEUE_SIZE); sized && flags&khr.QUEUE_ON_DEVICE == 0 {
		return nil, invalidValue("only a queue on the device has a size")
	}
	return c.newQueue(device, flags, properties)
}

func (c *Context) newQueue(device *Device, flags uint64, properties properties) (*Queue, error) {
	switch {
	case flags&^(hostQueueProperties|onDeviceFlags) != 0:
		return nil, invalidValue("%#x is not a set of queue properties", flags)
	case flags&onDeviceFlags != 0:
		return c.newDeviceQueue(device, flags, properties)
	}
	return c.createQueue(device, flags, properties), nil
}

func (c *Context) createQueue(device *Device, flags uint64, properties properties) *Queue {
	c.hold()
	device.hold()
	q := &Queue{context: c, device: device, flags: flags, properties: properties}
	q.create()
	return q
}

func (q *Queue) owner() *Context { return q.context }
func (q *Queue) inOrder() bool   { return q.flags&khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 }
func (q *Queue) profiling() bool { return q.flags&khr.QUEUE_PROFILING_ENABLE != 0 }

func (*Queue) invalidCode() int32 { return khr.INVALID_COMMAND_QUEUE }

func (q *Queue) check() error {
	if q == nil || !q.alive() {
		return invalidHandle(q.invalidCode(), "command queue")
	}
	return nil
}

func (q *Queue) destroy() {
	drop(q.device)
	drop(q.context)
}

// Info is clGetCommandQueueInfo.
func (q *Queue) Info(name uint32) (any, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.QUEUE_CONTEXT:
		return q.context, nil
	case khr.QUEUE_DEVICE:
		return q.device, nil
	case khr.QUEUE_REFERENCE_COUNT:
		return q.referenceCount(), nil
	case khr.QUEUE_PROPERTIES:
		return q.flags, nil
	case khr.QUEUE_PROPERTIES_ARRAY:
		return q.properties, nil
	case khr.QUEUE_DEVICE_DEFAULT:
		return optional(q.context.deviceQueues.defaultFor(q.device)), nil
	case khr.QUEUE_SIZE:
		if q.onDevice() {
			return uint32(q.properties.valueOr(khr.QUEUE_SIZE, feature.DeviceQueueSize)), nil
		}
		return nil, Errorf(khr.INVALID_COMMAND_QUEUE, "only a queue on the device has a size")
	}
	return nil, unknownQuery(name)
}

// Flush is clFlush.
func (q *Queue) Flush() error {
	if err := q.checkOnHost(); err != nil {
		return err
	}
	q.flush()
	return nil
}

// Finish is clFinish. It returns a kernel's fault that the host has not yet heard of. It stops waiting
// if cancel ends.
func (q *Queue) Finish(cancel context.Context) error {
	if err := q.checkOnHost(); err != nil {
		return err
	}
	return q.context.scheduler.finish(cancel, q)
}

// Marker is clEnqueueMarkerWithWaitList.
func (q *Queue) Marker(o Order) (*Event, error) { return q.synchronize(khr.COMMAND_MARKER, o) }

// Barrier is clEnqueueBarrierWithWaitList, and with no wait list clEnqueueBarrier.
func (q *Queue) Barrier(o Order) (*Event, error) { return q.synchronize(khr.COMMAND_BARRIER, o) }

func (q *Queue) synchronize(kind uint32, o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	c := newCommand(kind)
	c.afterAll = len(o.Wait) == 0
	return q.submit(c, o)
}

// OldMarker is clEnqueueMarker.
func (q *Queue) OldMarker(wantEvent bool) (*Event, error) {
	if q.check() == nil && !wantEvent {
		return nil, missing("the event's address")
	}
	return q.Marker(Order{WantEvent: true})
}

// WaitForEvents is clEnqueueWaitForEvents.
func (q *Queue) WaitForEvents(events []*Event) error {
	if err := q.checkOnHost(); err != nil {
		return err
	}
	if err := checkEvents(events); err != nil {
		return err
	}
	_, err := q.Barrier(Order{Wait: events})
	return err
}
