package builtins

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rule writes an overload's definition as a call of a simpler overload.
type rule func(Overload) string

// appendVectors appends, for each scalar overload, those that apply it component by component.
func appendVectors(overloads, scalars []Overload) []Overload {
	for _, o := range scalars {
		for _, width := range vectorWidths {
			overloads = append(overloads, o.derive(byComponent, func(scalar string) string { return scalar + width }))
		}
	}
	return overloads
}

// appendHalves appends, for each overload that takes a float, one that takes a half and computes in float.
func appendHalves(overloads, originals []Overload) []Overload {
	for _, o := range originals {
		if slices.ContainsFunc(o.Params, func(t string) bool { return strings.HasPrefix(t, "float") }) {
			overloads = append(overloads, o.derive(throughFloat, func(t string) string { return respell(t, "float", "half") }))
		}
	}
	return overloads
}

func respell(typeName, from, to string) string {
	if width, ok := strings.CutPrefix(typeName, from); ok {
		return to + width
	}
	return typeName
}

// derive returns o with change applied to the type of every value, and to the type behind every pointer.
func (o Overload) derive(by rule, change func(string) string) Overload {
	derived := Overload{Result: change(o.Result), Params: make([]string, len(o.Params)), name: o.name, rule: by}
	for i, param := range o.Params {
		if t, isPointer := pointee(param); isPointer {
			derived.Params[i] = strings.TrimSuffix(param, t+"*") + change(t) + "*"
		} else {
			derived.Params[i] = change(param)
		}
	}
	return derived
}

// pointee returns "int" for "global int*", and any type but a pointer unchanged.
func pointee(typeName string) (t string, isPointer bool) {
	t, isPointer = strings.CutSuffix(typeName, "*")
	return t[strings.LastIndexByte(t, ' ')+1:], isPointer
}

// forwarder assembles a function that makes its result from calls and then writes through its pointers.
type forwarder struct {
	before, after strings.Builder
}

func (f *forwarder) definition(o Overload, result string) string {
	params := make([]string, len(o.Params))
	for i, t := range o.Params {
		params[i] = t + " " + paramName(i)
	}
	return fmt.Sprintf("%s %s(%s) {\n%s\t%[1]s result = %[5]s;\n%s\treturn result;\n}\n",
		o.Result, o.name, strings.Join(params, ", "), &f.before, result, &f.after)
}

func paramName(i int) string { return string(rune('a' + i)) }

func byComponent(o Overload) string {
	var f forwarder
	_, width := cutWidth(o.Result)
	lanes, _ := strconv.Atoi(width)
	args := make([][]string, lanes)
	for i, param := range o.Params {
		name := paramName(i)
		t, isPointer := pointee(param)
		var temporaries []string
		for lane := range args {
			digit := strconv.FormatInt(int64(lane), 16)
			if isPointer {
				temporaries = append(temporaries, name+digit)
				args[lane] = append(args[lane], "&"+name+digit)
			} else {
				args[lane] = append(args[lane], name+".s"+digit)
			}
		}
		if isPointer {
			scalar, _ := cutWidth(t)
			list := strings.Join(temporaries, ", ")
			fmt.Fprintf(&f.before, "\t%s %s;\n", scalar, list)
			fmt.Fprintf(&f.after, "\t*%s = (%s)(%s);\n", name, t, list)
		}
	}
	calls := make([]string, lanes)
	for lane := range calls {
		calls[lane] = o.name + "(" + strings.Join(args[lane], ", ") + ")"
	}
	return f.definition(o, "("+o.Result+")("+strings.Join(calls, ", ")+")")
}

func throughFloat(o Overload) string {
	var f forwarder
	args := make([]string, len(o.Params))
	for i, param := range o.Params {
		name := paramName(i)
		t, isPointer := pointee(param)
		switch wide := respell(t, "half", "float"); {
		case wide == t:
			args[i] = name
		case isPointer:
			args[i] = "&wide_" + name
			fmt.Fprintf(&f.before, "\t%s wide_%s;\n", wide, name)
			fmt.Fprintf(&f.after, "\t*%s = %s;\n", name, converted("wide_"+name, t))
		default:
			args[i] = converted(name, wide)
		}
	}
	return f.definition(o, converted(o.name+"("+strings.Join(args, ", ")+")", o.Result))
}

func converted(expression, typeName string) string {
	return "__builtin_convertvector(" + expression + ", " + typeName + ")"
}
