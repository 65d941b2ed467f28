package opencl

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// A queue on the device is only a name. What a kernel enqueues goes to a log of its own launch, which is
// as large as the largest queue, and package exec runs it before the launch completes.

const onDeviceFlags = khr.QUEUE_ON_DEVICE | khr.QUEUE_ON_DEVICE_DEFAULT

// deviceQueues is a context's record of its queues on devices. It keeps none of them alive.
type deviceQueues struct {
	mu          sync.Mutex
	count       uint64
	defaults    map[*Device]*Queue
	hasDefaults atomic.Bool // spares most launches the lock
}

// newDeviceQueue returns the device's default queue again, if that is asked for and exists.
func (c *Context) newDeviceQueue(device *Device, flags uint64, properties properties) (*Queue, error) {
	switch size := properties.valueOr(khr.QUEUE_SIZE, 0); {
	case flags&khr.QUEUE_ON_DEVICE == 0:
		return nil, invalidValue("CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE")
	case flags&khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0:
		return nil, invalidValue("CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE")
	case size > feature.DeviceQueueSize:
		return nil, invalidValue("the queue's size is %d bytes, and the limit is %d", size, feature.DeviceQueueSize)
	}
	d, isDefault := &c.deviceQueues, flags&khr.QUEUE_ON_DEVICE_DEFAULT != 0
	d.mu.Lock()
	defer d.mu.Unlock()
	if q := d.defaults[device]; isDefault && Retain(q) == nil {
		return q, nil
	}
	q := c.createQueue(device, flags, properties)
	d.count++
	if q.id = d.count; isDefault {
		d.setDefault(q)
	}
	return q, nil
}

// setDefault is called with the lock held.
func (d *deviceQueues) setDefault(q *Queue) {
	if d.defaults == nil {
		d.defaults = map[*Device]*Queue{}
	}
	d.defaults[q.device] = q
	d.hasDefaults.Store(true)
}

// defaultFor returns a device's default queue, or nil.
func (d *deviceQueues) defaultFor(device *Device) *Queue {
	if !d.hasDefaults.Load() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if q := d.defaults[device]; q != nil && q.alive() {
		return q
	}
	return nil
}

// SetDefaultDeviceQueue is clSetDefaultDeviceCommandQueue.
func (c *Context) SetDefaultDeviceQueue(device *Device, q *Queue) error {
	if err := c.checkDevices([]*Device{device}); err != nil {
		return err
	}
	if q.check() != nil || !q.onDevice() || q.context != c || q.device != device {
		return Errorf(khr.INVALID_COMMAND_QUEUE, "the queue is not on this device in this context")
	}
	c.deviceQueues.mu.Lock()
	defer c.deviceQueues.mu.Unlock()
	c.deviceQueues.setDefault(q)
	return nil
}

func (q *Queue) onDevice() bool { return q.flags&khr.QUEUE_ON_DEVICE != 0 }

// checkOnHost is check for the calls that only a queue on the host takes.
func (q *Queue) checkOnHost() error {
	if err := q.check(); err != nil || !q.onDevice() {
		return err
	}
	return Errorf(khr.INVALID_COMMAND_QUEUE, "the queue is on the device, and takes commands only from kernels")
}

// enqueueSettings says how the kernels that q runs enqueue others.
func (q *Queue) enqueueSettings(code *executable) exec.Enqueue {
	settings := code.enqueue
	if queue := q.context.deviceQueues.defaultFor(q.device); queue != nil {
		settings.DefaultQueue = queue.id
	}
	return settings
}

func (k *Kernel) setQueue(index uint32, o Object) error {
	q, _ := o.(*Queue)
	if q.check() != nil || !q.onDevice() || q.context != k.owner() {
		return k.ArgError(khr.INVALID_DEVICE_QUEUE, index, "needs a queue on the device, of the kernel's context")
	}
	binary.LittleEndian.PutUint64(k.values[k.offsets[index]:], q.id)
	k.arguments[index] = argument{set: true}
	return nil
}

func enqueueLimit(name uint32) any {
	switch name {
	case khr.DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
		return uint64(khr.DEVICE_QUEUE_SUPPORTED | khr.DEVICE_QUEUE_REPLACEABLE_DEFAULT)
	case khr.DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
		return uint64(hostQueueProperties)
	case khr.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, khr.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
		return uint32(feature.DeviceQueueSize)
	case khr.DEVICE_MAX_ON_DEVICE_QUEUES: // a queue costs nothing, so any number would do
		return uint32(64)
	case khr.DEVICE_MAX_ON_DEVICE_EVENTS:
		return uint32(feature.MaxDeviceEvents)
	}
	return nil
}
