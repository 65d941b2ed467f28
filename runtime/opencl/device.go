package opencl

import (
	"slices"

	"github.com/weftcl/weft/internal/khr"
)

// Device is the root device or a sub-device. A sub-device limits how many workers a launch may take.
type Device struct {
	object
	platform  *Platform
	parent    *Device
	units     int
	partition []uintptr // the properties that made a sub-device
}

func (d *Device) owner() *Context { return nil }

func (*Device) invalidCode() int32 { return khr.INVALID_DEVICE }

func (d *Device) check() error {
	if d == nil || !d.alive() {
		return invalidHandle(d.invalidCode(), "device")
	}
	return nil
}

func (d *Device) destroy() {
	if d.parent == nil {
		drop(d.platform)
		return
	}
	drop(d.parent)
}

// isRootDevice reports whether the host's references to o go uncounted.
func isRootDevice(o Object) bool {
	d, ok := o.(*Device)
	return ok && d.parent == nil
}

// indexIn returns the position of the device in a list, or else of its nearest ancestor, or else -1.
func (d *Device) indexIn(devices []*Device) int {
	for ; d != nil; d = d.parent {
		if i := slices.Index(devices, d); i >= 0 {
			return i
		}
	}
	return -1
}

// findIn is indexIn for a device that the host names; whose says what the list belongs to.
func (d *Device) findIn(devices []*Device, whose string) (int, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	i := d.indexIn(devices)
	if i < 0 {
		return 0, Errorf(khr.INVALID_DEVICE, "the device is not one of the %s's", whose)
	}
	return i, nil
}

// Timer is clGetHostTimer and clGetDeviceAndHostTimer: it stores the time in each result.
func (d *Device) Timer(results ...*uint64) error {
	if err := d.check(); err != nil {
		return err
	}
	if slices.Contains(results, nil) {
		return missing("a timestamp's address")
	}
	reading := now()
	for _, result := range results {
		*result = reading
	}
	return nil
}

// Partition is clCreateSubDevices. It returns the number of sub-devices and, unless out is nil,
// creates them there.
func (d *Device) Partition(list *uintptr, out []*Device) (int, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	scheme, sizes, err := d.readPartition(list)
	if err != nil {
		return 0, err
	}
	if len(sizes) == 1 && sizes[0] == d.units {
		return 0, Errorf(khr.DEVICE_PARTITION_FAILED, "one sub-device would take all %d compute units", d.units)
	}
	if out == nil {
		return len(sizes), nil
	}
	if len(out) < len(sizes) {
		return 0, invalidValue("there are %d sub-devices, but room for %d", len(sizes), len(out))
	}
	for i, units := range sizes {
		d.hold()
		out[i] = &Device{platform: d.platform, parent: d, units: units, partition: scheme}
		out[i].create()
	}
	return len(sizes), nil
}

// readPartition returns a copy of the properties and the compute units of each sub-device.
func (d *Device) readPartition(list *uintptr) (scheme []uintptr, sizes []int, err error) {
	if list == nil {
		return nil, nil, missing("the list of properties")
	}
	if *list != khr.DEVICE_PARTITION_EQUALLY && *list != khr.DEVICE_PARTITION_BY_COUNTS {
		return nil, nil, invalidValue("the device is partitioned equally or by counts, not by %#x", *list)
	}
	scheme = []uintptr{*list}
	left := uintptr(d.units)
	for units := wordAt(list, 1); units != 0; units = wordAt(list, len(scheme)) {
		if units > left {
			return nil, nil, Errorf(khr.INVALID_DEVICE_PARTITION_COUNT,
				"a sub-device of %d compute units is asked for, and %d are left", int(units), left)
		}
		left -= units
		scheme, sizes = append(scheme, units), append(sizes, int(units))
	}
	switch {
	case len(sizes) == 0:
		return nil, nil, invalidValue("a sub-device needs at least one compute unit")
	case *list == khr.DEVICE_PARTITION_BY_COUNTS:
		return append(scheme, khr.DEVICE_PARTITION_BY_COUNTS_LIST_END, 0), sizes, nil
	case len(sizes) > 1:
		return nil, nil, invalidValue("an equal partition takes one count")
	}
	return append(scheme, 0), slices.Repeat(sizes, d.units/sizes[0]), nil
}
