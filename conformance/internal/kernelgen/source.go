package kernelgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Options returns the options to build the program with.
func (p *Program) Options() string {
	if p.features.has(version3) {
		return "-w -cl-std=CL3.0"
	}
	return "-w"
}

// Source returns the program's text. It declares only what is used, so it shrinks with the program.
func (p *Program) Source() string {
	all := slices.Clone(definitions)
	for _, h := range p.helpers {
		all = append(all, declaration{name: h.name, text: h.source()})
	}
	kernel := p.kernelSource()
	items := fmt.Sprint(volume(p.Local))
	if p.isRagged() {
		items = "((int)(get_local_size(0) * get_local_size(1) * get_local_size(2)))"
	}
	return fmt.Sprintf("// seed %d, %s: %v\n#define TOTAL %d\n#define ROOM %d\n#define ITEMS %s\n#define SKEW %d\n%s%s",
		p.Seed, p.Options(), &p.Launch, p.Items(), volume(p.Local), items, p.Skew, lines(usedBy(kernel, all), ""), kernel)
}

// identity tells a work-item who it is: gid counts from 0 through the range, whatever the offset.
var identity = []declaration{
	{name: "x", text: "int x = get_global_id(0) - get_global_offset(0);"},
	{name: "y", text: "int y = get_global_id(1) - get_global_offset(1);"},
	{name: "gid", text: "int gid = ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + y) * get_global_size(0) + x;"},
	{name: "a", text: "uint a = in[gid];"},
	{name: "b", text: "uint b = in[gid + 1024];"},
}

var (
	placeInGroup = []declaration{
		{name: "lid", text: "int lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);"},
		{name: "group", text: "uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);"},
	}
	placeWithoutGroups = []declaration{{name: "lid", text: "int lid = x;"}, {name: "group", text: "uint group = 0;"}}
)

func (p *Program) kernelSource() string {
	var params []string
	start, place := identity, placeWithoutGroups
	for _, d := range parameters {
		if d.name == "far" && p.FarRoute.isHidden() {
			pointer := "(global uchar *)address"
			if d.text = "ulong address"; p.FarRoute == AsStoredPointer {
				d.text, pointer = "global void *box", "*(global uchar *global *)box"
			}
			start = append(slices.Clip(start), declaration{name: "far", text: "global uchar *far = " + pointer + ";"})
		}
		params = append(params, d.text)
	}
	if p.features.has(knownGroups) {
		place = placeInGroup
	}
	body := p.body.String()
	locals := usedBy(body, localVariables)
	body = withVariables(body, "out[gid] = u0; out[TOTAL + gid] = u1; out[2 * TOTAL + gid] = digest;", locals)
	if len(locals) > 0 {
		body = lines(locals, "  ") + "  SYNC\n" + body
	}
	return fmt.Sprintf("kernel void k(%s) {\n%s%s}\n", strings.Join(params, ", "), lines(usedBy(body, slices.Concat(start, place)), "  "), body)
}

// withVariables puts the variables that a function uses before its body, and their digest before its ending.
func withVariables(body, ending string, others []declaration) string {
	used, digest := usedBy(body+ending, variables), "0"
	for i, d := range slices.Concat(used, others) {
		if d.digest != "" {
			digest += fmt.Sprintf(" ^ %du * (%s)", 2*i+1, d.digest)
		}
	}
	return fmt.Sprintf("%s%s  uint digest = %s;\n  %s\n", lines(used, "  "), body, digest, ending)
}

// usedBy returns the declarations that text names, and those that they name in turn.
func usedBy(text string, declarations []declaration) (used []declaration) {
	names := namesIn(text)
	for _, d := range slices.Backward(declarations) {
		if names[d.name] {
			used = append(used, d)
			maps.Copy(names, namesIn(d.text))
		}
	}
	slices.Reverse(used)
	return used
}

func lines(declarations []declaration, indent string) string {
	var out strings.Builder
	for _, d := range declarations {
		out.WriteString(indent + d.text + "\n")
	}
	return out.String()
}
