// Package builtins holds the built-in functions of OpenCL C. They are written in OpenCL C over a few IR
// intrinsics, in the notation that cl/README.md describes, so they inline and vectorize like a user's code.
//
// A program pays only for what it calls: the first lookup notes where each entry starts, a lookup expands
// the signatures of one name, and text is made for the chosen overload alone.
package builtins

import (
	"slices"
	"strings"
	"sync"
)

// privatePrefix starts the names that only the library may use.
const privatePrefix = "__weft_"

// Overload is one signature of a built-in. Types are spelled as in OpenCL C: "float4",
// "const global uchar*", "read_only image2d_t".
type Overload struct {
	Result string
	Params []string

	name     string
	entry    *entry
	bindings *binding
	rule     rule // derives the overload from another; nil if the entry spells it out
}

// Definition returns the function in OpenCL C. It may call other built-ins, private helpers and intrinsics.
func (o Overload) Definition() string {
	if o.rule != nil {
		return o.rule(o)
	}
	text := o.bindings.expand(o.entry.code())
	if o.entry.has("noinline") {
		return "__attribute__((noinline)) " + text
	}
	return text
}

// String returns the signature.
func (o Overload) String() string {
	return o.Result + " " + o.name + "(" + strings.Join(o.Params, ", ") + ")"
}

var overloadsByName sync.Map

// Overloads returns the signatures of a built-in or private helper, or nil if there is none.
// The caller must not change them.
func Overloads(name string) []Overload {
	if cached, ok := overloadsByName.Load(name); ok {
		return cached.([]Overload)
	}
	var overloads []Overload
	for _, e := range library().functions {
		if e.mayDefine(name) {
			overloads = e.appendOverloads(overloads, name)
		}
	}
	if overloads != nil {
		overloadsByName.Store(name, overloads)
	}
	return overloads
}

// Declaration returns the text of a private constant table or typedef.
func Declaration(name string) (string, bool) { return find(library().declarations, name) }

// Names returns the sorted names of the built-ins that programs may call. The caller must not change them.
func Names() []string { return publicNames() }

var publicNames = sync.OnceValue(func() []string {
	return slices.DeleteFunc(allNames(), func(name string) bool { return strings.HasPrefix(name, privatePrefix) })
})

func allNames() []string {
	var names []string
	for _, e := range library().functions {
		names = append(names, e.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
