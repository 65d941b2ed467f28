package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// objectTypes maps the struct behind a handle to its type in package opencl.
var objectTypes = map[string]string{
	"_cl_platform_id": "Platform", "_cl_device_id": "Device", "_cl_context": "Context", "_cl_command_queue": "Queue",
	"_cl_mem": "Mem", "_cl_sampler": "Sampler", "_cl_program": "Program", "_cl_kernel": "Kernel", "_cl_event": "Event",
}

var structTypes = map[string]string{"_cl_image_format": "opencl.ImageFormat", "_cl_image_desc": "imageDesc"}

// absent finds, by a part of its name, the entry points of what the device lacks. The first match counts.
var absent = []struct{ part, feature string }{
	{"EGL", "sharing with EGL"},
	{"GL", "sharing with OpenGL"},
	{"D3D", "sharing with Direct3D"},
	{"DX9", "sharing with Direct3D"},
	{"clSetProgramReleaseCallback", "destructors of program-scope variables"},
	{"SubGroupInfoKHR", "cl_khr_subgroups"},
	{"clSetCommandQueueProperty", "changing a queue's properties"},
	{"clCreateSubDevicesEXT", "cl_ext_device_fission"},
}

// objectQueries are answered by the object's Info method.
var objectQueries = []string{
	"clGetDeviceInfo", "clGetContextInfo", "clGetCommandQueueInfo", "clGetMemObjectInfo",
	"clGetSamplerInfo", "clGetProgramInfo", "clGetKernelInfo", "clGetEventInfo",
}

// goSource returns the core's table of entry points.
func goSource(slots []slot) []byte {
	b := bytes.NewBufferString(notice + "package api\n\nimport \"github.com/weftcl/weft/runtime/opencl\"\n\n")
	most := 0
	b.WriteString("var entryPoints = [...]entryPoint{\n")
	for i, s := range slots {
		if s.inCore() {
			most = max(most, len(s.arguments()))
			fmt.Fprintf(b, "%d: {%q, func(a *Arguments) (Word, error) {\n%sreturn %s\n}},\n", i, s.name, goGuard(s), goCall(s))
		}
	}
	fmt.Fprintf(b, "}\n\nconst maxArguments = %d\n", most)
	return b.Bytes()
}

// goGuard returns the statement that keeps shared virtual memory from a host whose pointers are not the device's.
func goGuard(s slot) string {
	if !strings.Contains(s.name, "SVM") && s.name != "clSetKernelExecInfo" {
		return ""
	}
	return fmt.Sprintf("if opencl.NarrowHost {\nreturn 0, noSharedMemory(%s)\n}\n", (&decoder{slot: s}).single(0))
}

// goCall returns the expression that decodes a call, makes it and encodes its results.
func goCall(s slot) string {
	d := decoder{slot: s, blocking: "0", encode: "0, %s"}
	for _, a := range absent {
		if strings.Contains(s.name, a.part) {
			subject := "platform"
			if objectType(s.parameters[0].Type()) != "" {
				subject = d.single(0)
			}
			return fmt.Sprintf("0, opencl.Absent(%s, %q)", subject, a.feature)
		}
	}
	switch {
	case s.name == "clLinkProgram", s.name == "clSVMAlloc":
		d.encode = "%s"
	case objectType(s.result) != "":
		d.encode = "created(%s)"
	}
	for i := 0; i < len(s.arguments()); {
		i += d.decode(i)
	}
	return fmt.Sprintf(d.encode, goFunction(s.name)+"("+strings.Join(d.values, ", ")+")")
}

func goFunction(name string) string {
	switch {
	case strings.HasPrefix(name, "clRetain"):
		return "opencl.Retain"
	case strings.HasPrefix(name, "clRelease"):
		return "opencl.Release"
	case slices.Contains(objectQueries, name):
		return "opencl.Object.Info"
	}
	return name
}

// decoder turns the parameters of an entry point into Go values.
type decoder struct {
	slot
	values   []string
	blocking string
	encode   string // a format that wraps the call
}

// decode takes the parameters from i on that belong together, and returns how many those are.
func (d *decoder) decode(i int) int {
	name := d.parameters[i].Name()
	switch {
	case name == "param_value_size" && strings.HasPrefix(d.name, "clGet"):
		if d.name == "clGetKernelSubGroupInfo" { // the room for a local size gives its dimensions
			d.add("%s", d.single(i))
		}
		d.encode = fmt.Sprintf("query{a[%d], a[%d], a[%d]}.answer(%%s)", i, i+1, i+2)
		return 3
	case name == "num_events_in_wait_list":
		event := fmt.Sprintf("eventResult(a[%d])", i+2)
		d.add("order(%s, a[%d], a[%d], %s)", d.blocking, i, i+1, event)
		if d.encode = event + ".enqueued(%s)"; d.storesCode() {
			d.encode = event + ".mapped(%s)"
		}
		return 3
	case strings.HasPrefix(name, "blocking_"):
		d.blocking = fmt.Sprintf("a[%d]", i)
		return 1
	case name == "pfn_notify":
		d.add("callback{a[%d], a[%d]}", i, i+1)
		return 2
	case d.inputList(i) != "":
		d.add("objects[%s](a[%d], a[%d])", d.inputList(i), i, i+1)
		return 2
	}
	d.add("%s", d.single(i))
	return 1
}

func (d *decoder) add(format string, args ...any) {
	d.values = append(d.values, fmt.Sprintf(format, args...))
}

// inputList returns the type of the objects that the next parameter lists, if parameter i is their count.
func (d *decoder) inputList(i int) string {
	if !strings.HasPrefix(d.parameters[i].Name(), "num_") || i+1 == len(d.parameters) {
		return ""
	}
	element := pointee(d.parameters[i+1].Type())
	if element == nil || !element.Attributes().IsConst() {
		return ""
	}
	return objectType(element)
}

// single decodes a parameter by its type.
func (d *decoder) single(i int) string {
	name, t, word := d.parameters[i].Name(), d.parameters[i].Type(), fmt.Sprintf("a[%d]", i)
	target := pointee(t)
	switch {
	case isPointerSized(t):
		return "uint64(" + word + ")"
	case target == nil:
		return integerType(t) + "(" + word + ")"
	case target.Kind() == cc.Function, strings.HasSuffix(d.name, "GroupInfo") && name == "device": // which may be null
		return word
	case objectType(t) != "":
		return "object[" + objectType(t) + "](" + word + ")"
	case target.Kind() == cc.Void:
		return "untyped(" + word + ")"
	case strings.HasSuffix(name, "origin"), name == "region":
		return "tripleAt(" + word + ")"
	case pointee(target) != nil:
		return "pointer[uintptr](" + word + ")"
	case structTag(target) != "":
		return "pointer[" + structTypes[structTag(target)] + "](" + word + ")"
	}
	return "pointer[" + integerType(target) + "](" + word + ")"
}

// objectType returns the Go type for a handle, and "" for any other type.
func objectType(t cc.Type) string {
	if name, ok := objectTypes[structTag(pointee(t))]; ok {
		return "*opencl." + name
	}
	return ""
}
