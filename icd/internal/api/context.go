package api

import (
	"context"

	"github.com/weftcl/weft/runtime/opencl"
)

// Platforms, devices, contexts, queues and events.

func clUnloadPlatformCompiler(p *opencl.Platform) error { return p.UnloadCompiler() }

func clCreateSubDevices(d *opencl.Device, properties *uintptr, room uint32, devices *uintptr, count *uint32) error {
	return createAll(func(out []*opencl.Device) (int, error) { return d.Partition(properties, out) }, room, devices, count)
}

func clGetHostTimer(d *opencl.Device, onHost *uint64) error { return d.Timer(onHost) }

func clGetDeviceAndHostTimer(d *opencl.Device, onDevice, onHost *uint64) error {
	return d.Timer(onDevice, onHost)
}

func clCreateContext(properties *uintptr, devices []*opencl.Device, notify callback) (*opencl.Context, error) {
	return newContext(notify, func() (*opencl.Context, error) { return platform.NewContext(properties, devices) })
}

func clCreateContextFromType(properties *uintptr, types uint64, notify callback) (*opencl.Context, error) {
	return newContext(notify, func() (*opencl.Context, error) { return platform.NewContextFromType(properties, types) })
}

func newContext(notify callback, create func() (*opencl.Context, error)) (*opencl.Context, error) {
	if err := notify.checkOptional(); err != nil {
		return nil, err
	}
	c, err := create()
	if err != nil || notify.function == 0 {
		return c, err
	}
	return c, c.OnError(func(e *opencl.Error) { host.CallWithText(notify.function, e.Error(), notify.userData) })
}

func clSetContextDestructorCallback(c *opencl.Context, notify callback) error {
	return c.OnDestroy(notify.about(c))
}

func clCreateCommandQueue(c *opencl.Context, d *opencl.Device, flags uint64) (*opencl.Queue, error) {
	return c.NewQueue(d, flags)
}

func clCreateCommandQueueWithProperties(c *opencl.Context, d *opencl.Device, properties *uint64) (*opencl.Queue, error) {
	return c.NewQueueWithProperties(d, properties)
}

func clSetDefaultDeviceCommandQueue(c *opencl.Context, d *opencl.Device, q *opencl.Queue) error {
	return c.SetDefaultDeviceQueue(d, q)
}

func clFlush(q *opencl.Queue) error  { return q.Flush() }
func clFinish(q *opencl.Queue) error { return q.Finish(context.Background()) }

func clEnqueueMarkerWithWaitList(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
	return q.Marker(o)
}

func clEnqueueBarrierWithWaitList(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
	return q.Barrier(o)
}

func clEnqueueMarker(q *opencl.Queue, event *uintptr) error {
	marker, err := created(q.OldMarker(event != nil))
	if err == nil {
		*event = uintptr(marker)
	}
	return err
}

func clEnqueueBarrier(q *opencl.Queue) error {
	_, err := q.Barrier(opencl.Order{})
	return err
}

func clEnqueueWaitForEvents(q *opencl.Queue, events []*opencl.Event) error {
	return q.WaitForEvents(events)
}

func clCreateUserEvent(c *opencl.Context) (*opencl.Event, error) { return c.NewUserEvent() }
func clSetUserEventStatus(e *opencl.Event, status int32) error   { return e.SetStatus(status) }
func clWaitForEvents(events []*opencl.Event) error               { return opencl.WaitForEvents(events) }

func clGetEventProfilingInfo(e *opencl.Event, name uint32) (any, error) { return e.ProfilingInfo(name) }

func clSetEventCallback(e *opencl.Event, status int32, notify callback) error {
	if notify.function == 0 {
		return e.OnStatus(status, nil)
	}
	return e.OnStatus(status, func(status int32) { host.CallWithStatus(notify.function, handleOf(e), status, notify.userData) })
}
