package ir

import (
	"fmt"

	"github.com/weftcl/weft/internal/feature"
)

// Kernel is what the host may know of a kernel.
type Kernel struct {
	Args                 []Arg  // one for each parameter
	RequiredLocalSize    [3]int // zero unless the source gives reqd_work_group_size
	RequiredSubGroupSize int    // zero unless the source gives intel_reqd_sub_group_size, or SPIR-V SubgroupSize
	RequiredSubGroups    int    // in a work-group; zero unless SPIR-V gives SubgroupsPerWorkgroup
	Attributes           string // as CL_KERNEL_ATTRIBUTES reports them
	// Initializer marks a kernel that the host does not see. One work-item runs it, before any other kernel of the program.
	Initializer bool
}

// CheckSubGroups returns an error if no work-group has the sub-groups that the kernel requires.
func (k *Kernel) CheckSubGroups() error {
	const most = feature.MaxWorkGroupSize / SubGroupSize
	switch size := k.RequiredLocalSize; {
	case k.RequiredSubGroupSize != 0 && k.RequiredSubGroupSize != SubGroupSize:
		return fmt.Errorf("it needs sub-groups of %d work-items, and Weft's have %d", k.RequiredSubGroupSize, SubGroupSize)
	case k.RequiredSubGroups > most:
		return fmt.Errorf("it needs %d sub-groups in a work-group, and Weft's have up to %d", k.RequiredSubGroups, most)
	case size[0] != 0 && !k.AllowsGroupsOf(uint64(size[0])*uint64(size[1])*uint64(size[2])):
		return fmt.Errorf("its work-groups of size %v do not have %d sub-groups of %d", size, k.RequiredSubGroups, SubGroupSize)
	}
	return nil
}

// AllowsGroupsOf reports whether a work-group of so many work-items has the required number of sub-groups.
func (k *Kernel) AllowsGroupsOf(items uint64) bool {
	return k.RequiredSubGroups == 0 || (items+SubGroupSize-1)/SubGroupSize == uint64(k.RequiredSubGroups)
}

// DefaultLocalSize returns what the kernel requires of a launch that gives no local size, or zero if any
// will do. For a number of sub-groups, that divides the global size if any size can.
func (k *Kernel) DefaultLocalSize(global [3]uint64) (local [3]uint64) {
	if size := k.RequiredLocalSize; size[0] != 0 || k.RequiredSubGroups == 0 {
		return [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])}
	}
	full := uint64(k.RequiredSubGroups) * SubGroupSize
	for items := full; k.AllowsGroupsOf(items); items-- {
		rest := items
		for d, size := range global {
			local[d] = GCD(rest, size)
			rest /= local[d]
		}
		if rest == 1 {
			return local
		}
	}
	return [3]uint64{full, 1, 1}
}

// GCD returns the greatest common divisor of two numbers that are not negative.
func GCD[T int64 | uint64](a, b T) T {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// ArgKind says what the host passes for a parameter.
type ArgKind uint8

// The kinds of argument.
const (
	ArgValue     ArgKind = iota // a scalar or vector
	ArgAggregate                // a struct or union; the parameter points to its bytes
	ArgBuffer                   // a global or constant pointer
	ArgLocal                    // a local pointer, for which the host gives a size
	ArgImage                    // a constant pointer to an ImageDescriptor
	ArgSampler                  // an I32 of Sampler bits
)

// Access is the access qualifier of an image or a pipe.
type Access uint8

// The access qualifiers.
const (
	AccessNone Access = iota
	AccessReadOnly
	AccessWriteOnly
	AccessReadWrite
)

// Arg describes one kernel parameter.
type Arg struct {
	Name string
	// TypeName is spelled as CL_KERNEL_ARG_TYPE_NAME reports it: "float4*", "image2d_t".
	TypeName string
	Kind     ArgKind
	Space    Space
	Access   Access
	Image    ImageKind
	// Const and Volatile qualify what a pointer points to, Restrict the pointer itself.
	Const, Volatile, Restrict bool
	// Pipe marks an ArgBuffer that is a pipe, whose packet the Layout and the TypeName describe.
	// Queue marks an ArgValue that is a queue_t: an I64 that is 0 only for no queue.
	Pipe, Queue bool
	// Layout describes the value, or what a pointer points to. It is nil for void and incomplete
	// types, images and samplers.
	Layout *Layout
}

// Layout is the shape of an OpenCL C type in memory, for hosts that check or print their data.
type Layout struct {
	// Scalar is the OpenCL C name of a scalar or of a vector's lanes ("uint", "half"), with "pointer"
	// for any pointer. It is empty for arrays, structs and unions.
	Scalar      string
	Size, Align int64
	Len         int     // the lanes of a scalar or vector, or the elements of an array
	Elem        *Layout // of an array
	Fields      []Field // of a struct or union
	// Signless marks integers that may have either sign, as SPIR-V does not tell.
	Signless bool
	// Nameless marks a struct whose Fields have made-up names, for the same reason.
	Nameless bool
}

// Field is a member of a struct or union.
type Field struct {
	Name   string
	Offset int64
	Layout *Layout
}
