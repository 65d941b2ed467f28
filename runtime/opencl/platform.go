package opencl

import (
	"io"
	"os"
	"strings"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// Config describes a platform and its one device.
type Config struct {
	exec.Config
	DeviceType uint64    // CL_DEVICE_TYPE_CPU or CL_DEVICE_TYPE_GPU
	Output     io.Writer // takes the text of printf
	Observers            // of every launch whose Order names none

	deviceName string // if not empty
}

// Facts are what the driver's front has told the host about the device, before there was any Go to ask.
type Facts struct {
	Machine
	Name                 string
	Type                 uint64
	ComputeUnits         int
	Interprets, Baseline bool
}

// Adopt makes the device keep to the facts, though the variables or the machine have changed since. The machine is
// the whole process's, so call it before any platform exists.
func (c *Config) Adopt(f Facts) {
	c.deviceName, c.DeviceType, c.Threads, c.Baseline, c.Engine = f.Name, f.Type, f.ComputeUnits, f.Baseline, exec.JIT
	if f.Interprets {
		c.Engine = exec.Interpreter
	}
	machine = func() Machine { return f.Machine }
}

// ConfigFromEnv reads the WEFT_ variables.
func ConfigFromEnv() (Config, error) {
	engine, err := exec.ConfigFromEnv()
	if err != nil {
		return Config{}, invalidValue("%w", err)
	}
	config := Config{Config: engine, DeviceType: khr.DEVICE_TYPE_CPU, Output: standardOutput{}}
	switch value := os.Getenv("WEFT_DEVICE_TYPE"); value {
	case "", "cpu":
	case "gpu":
		config.DeviceType = khr.DEVICE_TYPE_GPU
	default:
		return Config{}, invalidValue("WEFT_DEVICE_TYPE is %q; it must be cpu or gpu", value)
	}
	if value := os.Getenv("WEFT_LOG"); value != "" && value != "error" {
		return Config{}, invalidValue("WEFT_LOG is %q; it must be error, or empty", value)
	}
	config.Session, err = sessionFromEnv()
	return config, err
}

// standardOutput follows os.Stdout, which a Go program may replace.
type standardOutput struct{}

func (standardOutput) Write(text []byte) (int, error) { return os.Stdout.Write(text) }

// Platform is an executor with its root device.
type Platform struct {
	object
	config   Config
	executor *exec.Executor
	device   *Device
}

// NewPlatform returns a platform. It starts no thread and reads no file.
func NewPlatform(config Config) *Platform {
	config.CacheBytes = func() uint64 { return max(machine().CacheSize, leastLastCache) }
	p := &Platform{config: config, executor: exec.New(config.Config)}
	p.create()
	p.device = &Device{platform: p, units: p.executor.Threads()}
	p.device.create()
	return p
}

// Close stops the workers once no context or sub-device is left. Call it at most once.
func (p *Platform) Close() { drop(p.device) }

// Device returns the root device.
func (p *Platform) Device() *Device { return p.device }

func (p *Platform) owner() *Context { return nil }
func (p *Platform) destroy()        { p.executor.Close() }

func (*Platform) invalidCode() int32 { return khr.INVALID_PLATFORM }

func (p *Platform) check() error {
	if p == nil || !p.alive() {
		return invalidHandle(p.invalidCode(), "platform")
	}
	return nil
}

// now reads the one clock of the host and the device, in nanoseconds.
func now() uint64 { return uint64(clock.Now()) }

const timerResolution uint64 = 1

// FindDevice returns the root device if it is of one of the types. Bits that name no type are ignored, since
// bindings widen CL_DEVICE_TYPE_ALL with its sign.
func (p *Platform) FindDevice(types uint64) (*Device, error) {
	const known = khr.DEVICE_TYPE_DEFAULT | khr.DEVICE_TYPE_CPU | khr.DEVICE_TYPE_GPU |
		khr.DEVICE_TYPE_ACCELERATOR | khr.DEVICE_TYPE_CUSTOM
	if err := p.check(); err != nil {
		return nil, err
	}
	switch {
	case types&known == 0:
		return nil, Errorf(khr.INVALID_DEVICE_TYPE, "%#x is not a set of device types", types)
	case types&(khr.DEVICE_TYPE_DEFAULT|p.config.DeviceType) != 0:
		return p.device, nil
	case types&khr.DEVICE_TYPE_GPU != 0:
		return nil, Errorf(khr.DEVICE_NOT_FOUND, "the device is a CPU; WEFT_DEVICE_TYPE=gpu makes it answer as a GPU")
	}
	return nil, Errorf(khr.DEVICE_NOT_FOUND, "there is no device of type %#x", types)
}

// UnloadCompiler has nothing to unload, since the compiler keeps no state.
func (p *Platform) UnloadCompiler() error { return p.check() }

const apiVersion = feature.Version((3<<khr.VERSION_MINOR_BITS | 1) << khr.VERSION_PATCH_BITS)

// Info is clGetPlatformInfo.
func (p *Platform) Info(name uint32) (any, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.PLATFORM_PROFILE:
		return feature.Profile, nil
	case khr.PLATFORM_VERSION:
		return feature.APIVersion, nil
	case khr.PLATFORM_NUMERIC_VERSION:
		return apiVersion, nil
	case khr.PLATFORM_NAME:
		return feature.PlatformName, nil
	case khr.PLATFORM_VENDOR:
		return feature.Vendor, nil
	case khr.PLATFORM_EXTENSIONS:
		return featureNames(feature.PlatformExtension), nil
	case khr.PLATFORM_EXTENSIONS_WITH_VERSION:
		return featureVersions(feature.PlatformExtension), nil
	case khr.PLATFORM_HOST_TIMER_RESOLUTION:
		return timerResolution, nil
	case khr.PLATFORM_ICD_SUFFIX_KHR:
		return feature.ICDSuffix, nil
	}
	return nil, unknownQuery(name)
}

func featureNames(kinds feature.Kind) string {
	var names []string
	for _, f := range feature.Of(kinds) {
		names = append(names, f.Name)
	}
	return strings.Join(names, " ")
}

func featureVersions(kinds feature.Kind) []NameVersion {
	var list []NameVersion
	for _, f := range feature.Of(kinds) {
		list = append(list, nameVersion(f.Name, f.Version))
	}
	return list
}

func nameVersion(name string, version feature.Version) NameVersion {
	entry := NameVersion{Version: version}
	copy(entry.Name[:], name)
	return entry
}
