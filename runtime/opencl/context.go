package opencl

import (
	"slices"
	"sync/atomic"

	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/khr"
)

// Context is an OpenCL context.
type Context struct {
	object
	platform     *Platform
	devices      []*Device
	properties   propertyList[uintptr]
	notify       atomic.Pointer[func(*Error)]
	destructors  destructors
	scheduler    scheduler
	shared       allocations
	deviceQueues deviceQueues
	session      *inspect.Session // nil unless launches are watched
}

// NewContext is clCreateContext.
func (p *Platform) NewContext(list *uintptr, devices []*Device) (*Context, error) {
	properties, err := p.readContextProperties(list)
	if err != nil {
		return nil, err
	}
	return p.newContext(properties, devices)
}

// NewContextFromType is clCreateContextFromType.
func (p *Platform) NewContextFromType(list *uintptr, types uint64) (*Context, error) {
	properties, err := p.readContextProperties(list)
	if err != nil {
		return nil, err
	}
	device, err := p.FindDevice(types)
	if err != nil {
		return nil, err
	}
	return p.newContext(properties, []*Device{device})
}

func (p *Platform) readContextProperties(list *uintptr) (propertyList[uintptr], error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	properties, err := readProperties(list, khr.INVALID_PROPERTY, khr.CONTEXT_PLATFORM, khr.CONTEXT_INTEROP_USER_SYNC)
	if err != nil {
		return nil, err
	}
	if named, ok := properties.lookup(khr.CONTEXT_PLATFORM); ok && (named == 0 || named != addressOf(p.handle)) {
		return nil, Errorf(khr.INVALID_PLATFORM, "CL_CONTEXT_PLATFORM names another platform, or none")
	}
	if properties.valueOr(khr.CONTEXT_INTEROP_USER_SYNC, khr.FALSE) > khr.TRUE {
		return nil, Errorf(khr.INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false")
	}
	return properties, nil
}

func (p *Platform) newContext(properties propertyList[uintptr], devices []*Device) (*Context, error) {
	if len(devices) == 0 {
		return nil, invalidValue("a context needs a device")
	}
	c := &Context{platform: p, properties: properties, session: p.config.Session}
	for _, d := range devices {
		if err := d.check(); err != nil {
			return nil, err
		}
		if d.platform != p {
			return nil, Errorf(khr.INVALID_DEVICE, "the devices belong to different platforms")
		}
		if !slices.Contains(c.devices, d) {
			c.devices = append(c.devices, d)
		}
	}
	holdDevices(c.devices)
	c.shared.tree = newAllocationTree()
	c.create()
	return c, nil
}

func holdDevices(devices []*Device) {
	for _, d := range devices {
		d.hold()
	}
}

func dropDevices(devices []*Device) {
	for _, d := range devices {
		drop(d)
	}
}

func (c *Context) owner() *Context { return c }

func (*Context) invalidCode() int32 { return khr.INVALID_CONTEXT }

func (c *Context) check() error {
	if c == nil || !c.alive() {
		return invalidHandle(c.invalidCode(), "context")
	}
	return nil
}

func (c *Context) destroy() {
	c.destructors.run()
	dropDevices(c.devices)
}

// checkDevices checks the context, and a list of its devices that may not be empty.
func (c *Context) checkDevices(devices []*Device) error {
	if err := c.check(); err != nil {
		return err
	}
	if len(devices) == 0 {
		return invalidValue("the list of devices is empty")
	}
	for _, d := range devices {
		if _, err := d.findIn(c.devices, "context"); err != nil {
			return err
		}
	}
	return nil
}

// OnError sets the function that hears of every error in the context, on any thread.
func (c *Context) OnError(notify func(*Error)) error {
	if err := c.check(); err != nil {
		return err
	}
	c.notify.Store(&notify)
	return nil
}

// OnDestroy is clSetContextDestructorCallback.
func (c *Context) OnDestroy(f func()) error {
	if err := c.check(); err != nil {
		return err
	}
	return c.destructors.add(f)
}

// Info is clGetContextInfo.
func (c *Context) Info(name uint32) (any, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.CONTEXT_REFERENCE_COUNT:
		return c.referenceCount(), nil
	case khr.CONTEXT_NUM_DEVICES:
		return uint32(len(c.devices)), nil
	case khr.CONTEXT_DEVICES:
		return c.devices, nil
	case khr.CONTEXT_PROPERTIES:
		return []uintptr(c.properties), nil
	}
	return nil, unknownQuery(name)
}
