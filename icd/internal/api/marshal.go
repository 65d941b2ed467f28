package api

import (
	"unsafe"

	"github.com/weftcl/weft/runtime/opencl"
)

// objectType is a pointer to one kind of object.
type objectType interface {
	comparable
	opencl.Object
}

// object returns nil for a handle that is null, released or of another type.
func object[T objectType](w Word) T {
	o, _ := handles.lookup(w).(T)
	return o
}

func objects[T objectType](count, array Word) []T {
	return convert(list(pointer[uintptr](array), int(count)), func(handle uintptr) T { return object[T](Word(handle)) })
}

func untyped(w Word) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&w)) }
func pointer[T any](w Word) *T      { return (*T)(untyped(w)) }
func address(p unsafe.Pointer) Word { return Word(uintptr(p)) }

// widened returns an array of up to three size_t as uint64, with a copy only where the two differ.
func widened(array *uintptr, count uint32) *uint64 {
	if !opencl.NarrowHost || array == nil {
		return (*uint64)(unsafe.Pointer(array))
	}
	var wide triple
	if count <= uint32(len(wide)) { // or else the call is refused
		for i, size := range unsafe.Slice(array, count) {
			wide[i] = uint64(size)
		}
	}
	return &wide[0]
}

func tripleAt(w Word) *triple { return (*triple)(unsafe.Pointer(widened(pointer[uintptr](w), 3))) }

// list returns the host's array as package opencl takes it: nil if there is none, and empty if the pointer
// and the count contradict each other.
func list[T any](array *T, count int) []T {
	if array == nil && count != 0 {
		return []T{}
	}
	return unsafe.Slice(array, count)
}

// optionalList returns nil for a null pointer, whatever the count.
func optionalList[T any](array *T, count int) []T {
	if array == nil {
		return nil
	}
	return unsafe.Slice(array, count)
}

// convert maps a list, and keeps nil apart from empty.
func convert[From, To any](from []From, f func(From) To) []To {
	if from == nil {
		return nil
	}
	to := make([]To, len(from))
	for i, element := range from {
		to[i] = f(element)
	}
	return to
}

// terminated returns the bytes of a C string, without a copy, or nil for a null pointer.
func terminated(text *byte) []byte {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return unsafe.Slice(text, length)
}

// store writes a result that the host may not want.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// created returns the handle of a new object. Only clLinkProgram has both an object and an error.
func created[T objectType](o T, err error) (Word, error) {
	var none T
	if o == none {
		return 0, err
	}
	handle, failure := handles.bind(o)
	if failure != nil {
		return 0, failure
	}
	return handle, err
}

// bindAt stores the handle of a new object.
func bindAt(place *uintptr, o opencl.Object) error {
	handle, err := handles.bind(o)
	*place = uintptr(handle)
	return err
}

// createAll serves the calls that count objects, and create them if the host gives an array.
func createAll[T objectType](create func(out []T) (int, error), room uint32, array *uintptr, count *uint32) error {
	var out []T
	n, err := create(nil)
	if err == nil && array != nil {
		out = make([]T, min(n, int(room)))
		n, err = create(out)
	}
	if err != nil {
		return err
	}
	for i, o := range out {
		if failure := bindAt(&unsafe.Slice(array, room)[i], o); failure != nil {
			err = failure
		}
	}
	store(count, uint32(n))
	return err
}

// query holds the three arguments that end every clGet...Info.
type query struct{ room, value, size Word }

func (q query) answer(value any, err error) (Word, error) {
	if err != nil {
		return 0, err
	}
	size, err := opencl.Answer(value, untyped(q.value), uint64(q.room))
	if err == nil {
		store(pointer[uintptr](q.size), uintptr(size))
	}
	return 0, err
}

// order decodes the arguments that commands share.
func order(blocking, waitCount, waitList Word, event eventResult) opencl.Order {
	return opencl.Order{Wait: objects[*opencl.Event](waitCount, waitList), Blocking: blocking != 0, WantEvent: event != 0}
}

// eventResult is where the host wants a command's event.
type eventResult Word

func (r eventResult) enqueued(event *opencl.Event, err error) (Word, error) {
	if event != nil {
		err = bindAt(pointer[uintptr](Word(r)), event)
	}
	return 0, err
}

func (r eventResult) mapped(p unsafe.Pointer, event *opencl.Event, err error) (Word, error) {
	if _, err = r.enqueued(event, err); err != nil {
		return 0, err
	}
	return address(p), nil
}

// callback is a function of the host with its user data.
type callback struct{ function, userData Word }

// checkOptional checks a callback that may be absent.
func (c callback) checkOptional() error {
	return opencl.CheckCallback(c.function != 0, c.userData != 0)
}

// about returns a function that calls the host with an object's handle, or nil if there is no callback.
func (c callback) about(o opencl.Object) func() {
	if c.function == 0 {
		return nil
	}
	return func() { host.CallWithObject(c.function, handleOf(o), c.userData) }
}
