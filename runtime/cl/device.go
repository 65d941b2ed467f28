package cl

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Device is a pool of workers that run kernels, or a share of one.
type Device struct {
	device   reference[opencl.Device]
	platform *opencl.Platform
	limits   Limits // those of the options, where zero is none
}

// Engine is a way to run kernels.
type Engine string

// The engines, which give the same results.
const (
	// JIT compiles kernels to vector code. Where it cannot run, the interpreter takes its place.
	JIT Engine = "jit"
	// Interpreter is slow, but makes an error of every access outside an object.
	Interpreter Engine = "interp"
)

// DeviceOptions configure a device. A zero field takes its value from the environment, or the default.
type DeviceOptions struct {
	Engine  Engine    // WEFT_ENGINE, or else the JIT
	Threads int       // WEFT_THREADS, or else as many as the process may use
	Output  io.Writer // takes the text of printf, one Write at a time for each queue; os.Stdout
	Limits  Limits    // lower the device's own, to imitate a smaller one

	// Observers, unless nil, take the place of those that the environment asks for. They are for Weft's own tools,
	// and may change in any release.
	Observers *opencl.Observers
}

// Open returns a new device with its own workers. options may be nil. Most programs need only the shared
// device that [NewContext] uses by default.
func Open(options *DeviceOptions) (*Device, error) {
	config, err := opencl.ConfigFromEnv()
	if options == nil {
		options = &DeviceOptions{}
	}
	if err == nil {
		err = options.apply(&config)
	}
	if err != nil {
		return nil, report("clGetDeviceIDs", nil, err)
	}
	platform := opencl.NewPlatform(config)
	return newDevice(platform, platform.Device(), options.Limits), nil
}

var sharedDevice = sync.OnceValues(func() (*Device, error) { return Open(nil) })

func (o *DeviceOptions) apply(config *opencl.Config) error {
	switch o.Engine {
	case "":
	case JIT:
		config.Engine = exec.JIT
	case Interpreter:
		config.Engine = exec.Interpreter
	default:
		return opencl.Errorf(khr.INVALID_VALUE, "the engine is %q; it must be %s or %s", o.Engine, JIT, Interpreter)
	}
	if l := o.Limits; min(int64(o.Threads), int64(l.GroupSize), l.LocalMemory, l.ConstantBuffer, l.BufferSize) < 0 {
		return opencl.Errorf(khr.INVALID_VALUE, "the number of threads or a limit is negative")
	}
	if o.Threads > 0 {
		config.Threads = o.Threads
	}
	if o.Output != nil {
		config.Output = o.Output
	}
	if o.Observers != nil {
		config.Observers = *o.Observers
	}
	return nil
}

func newDevice(platform *opencl.Platform, device *opencl.Device, limits Limits) *Device {
	d := &Device{platform: platform, limits: limits}
	d.device.Store(device)
	return d
}

func (d *Device) get() *opencl.Device {
	if d == nil {
		return nil
	}
	return d.device.Load()
}

// Close gives up the device. Its workers stop when its contexts and partitions are closed too.
func (d *Device) Close() error {
	if d.device.CompareAndSwap(d.platform.Device(), nil) {
		d.platform.Close()
	}
	return release("clReleaseDevice", &d.device)
}

// DeviceInfo describes a device. Sizes are in bytes.
type DeviceInfo struct {
	Platform     string
	Name         string
	Version      string
	ComputeUnits int
	GlobalMemory int64
	Limits       Limits
	SubGroupSize int      // a sub-group is so many consecutive work-items of a work-group, or its last ones
	Features     []string // the optional parts of OpenCL C 3.0
	SPIRV        []string // the versions that [Context.BuildSPIRV] takes
	Extensions   []string
}

// Info describes the device. It returns zeros if the device is closed.
func (d *Device) Info() DeviceInfo {
	device := d.get()
	if device == nil {
		return DeviceInfo{}
	}
	var features []string
	for _, f := range feature.Of(feature.LanguageFeature) {
		features = append(features, f.Name)
	}
	size := func(name uint32) int64 { return int64(answer[uint64](device.Info(name))) }
	return DeviceInfo{
		Platform:     answer[string](d.platform.Info(khr.PLATFORM_NAME)),
		Name:         answer[string](device.Info(khr.DEVICE_NAME)),
		Version:      answer[string](device.Info(khr.DEVICE_VERSION)),
		ComputeUnits: int(answer[uint32](device.Info(khr.DEVICE_MAX_COMPUTE_UNITS))),
		GlobalMemory: size(khr.DEVICE_GLOBAL_MEM_SIZE),
		Limits: d.limits.within(Limits{
			GroupSize:      int(answer[uintptr](device.Info(khr.DEVICE_MAX_WORK_GROUP_SIZE))),
			LocalMemory:    size(khr.DEVICE_LOCAL_MEM_SIZE),
			ConstantBuffer: size(khr.DEVICE_MAX_CONSTANT_BUFFER_SIZE),
			BufferSize:     size(khr.DEVICE_MAX_MEM_ALLOC_SIZE),
		}),
		SubGroupSize: ir.SubGroupSize,
		Features:     features,
		SPIRV:        strings.Fields(answer[string](device.Info(khr.DEVICE_IL_VERSION))),
		Extensions:   strings.Fields(answer[string](device.Info(khr.DEVICE_EXTENSIONS))),
	}
}

// Now reads the clock that a [Profile] uses. It returns 0 if the device is closed.
func (d *Device) Now() time.Duration {
	var now uint64
	_ = d.get().Timer(&now)
	return time.Duration(now)
}

// Partition returns sub-devices whose launches each take at most the given number of workers.
func (d *Device) Partition(units ...int) ([]*Device, error) {
	properties := []uintptr{khr.DEVICE_PARTITION_BY_COUNTS}
	for _, n := range units {
		if n <= 0 {
			return nil, report("clCreateSubDevices", nil, opencl.Errorf(khr.INVALID_DEVICE_PARTITION_COUNT, "a sub-device cannot have %d compute units", n))
		}
		properties = append(properties, uintptr(n))
	}
	parts := make([]*opencl.Device, len(units))
	if _, err := d.get().Partition(&append(properties, 0)[0], parts); err != nil {
		return nil, report("clCreateSubDevices", nil, err)
	}
	devices := make([]*Device, len(parts))
	for i, part := range parts {
		devices[i] = newDevice(d.platform, part, d.limits)
	}
	return devices, nil
}
