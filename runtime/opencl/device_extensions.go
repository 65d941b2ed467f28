package opencl

import (
	"hash/fnv"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// extensionQuery answers the device's queries about its UUIDs, integer dot products and kernel clocks.
func extensionQuery(name uint32) any {
	switch name {
	case khr.DEVICE_UUID_KHR: // the same for good, since a machine has only one such device
		return uuid("Weft CPU")
	case khr.DRIVER_UUID_KHR:
		return uuid(feature.PlatformName + " " + feature.Release)
	case khr.DEVICE_LUID_VALID_KHR: // LUIDs and node masks identify Windows's display adapters
		return false
	case khr.DEVICE_LUID_KHR:
		return [khr.LUID_SIZE_KHR]byte{}
	case khr.DEVICE_NODE_MASK_KHR:
		return uint32(0)
	case khr.DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
		return uint64(khr.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4X8BIT_KHR | khr.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4X8BIT_PACKED_KHR)
	case khr.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR,
		khr.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4X8BIT_PACKED_KHR:
		return [6]uint32{} // no form is faster than its arithmetic written out
	case khr.DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
		return uint64(khr.DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | khr.DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR | khr.DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR)
	}
	return nil
}

// uuid derives a UUID from a name. It is of version 8, which RFC 9562 leaves to its maker.
func uuid(name string) []byte {
	hash := fnv.New128a()
	hash.Write([]byte(name))
	id := hash.Sum(nil)
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	return id
}
