package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// releases gives the first slot of each release of OpenCL, whose symbol version programs are linked against.
var releases = []struct{ number, first string }{
	{"1.0", "clGetPlatformIDs"},
	{"1.1", "clSetEventCallback"},
	{"1.2", "clCreateSubDevices"},
	{"2.0", "clCreateCommandQueueWithProperties"},
	{"2.1", "clCloneKernel"},
	{"2.2", "clSetProgramReleaseCallback"},
	{"3.0", "clCreateBufferWithProperties"},
	{"3.1", "clGetKernelSuggestedLocalWorkSize"},
}

// versionScript returns the exports with which the front can stand in for the loader.
func versionScript(slots []slot) []byte {
	exports, release := make([][]string, len(releases)), 0
	for _, s := range slots {
		if release+1 < len(releases) && s.name == releases[release+1].first {
			release++
		}
		switch {
		case strings.Contains(s.name, "EGL"): // the loaders date these from the start
			exports[0] = append(exports[0], s.name)
		case !s.isForDirect3D():
			exports[release] = append(exports[release], s.name)
		}
	}
	b := bytes.NewBufferString("/* " + strings.Trim(notice, "/ \n") + " */\n")
	for i, names := range exports[:release+1] {
		fmt.Fprintf(b, "\nOPENCL_%s {\n  global:\n    %s;\n", releases[i].number, strings.Join(slices.Sorted(slices.Values(names)), ";\n    "))
		if i == 0 {
			b.WriteString("  local:\n    *;\n};\n")
		} else {
			fmt.Fprintf(b, "} OPENCL_%s;\n", releases[i-1].number)
		}
	}
	return b.Bytes()
}
