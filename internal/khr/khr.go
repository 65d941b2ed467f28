// Package khr holds the constants of the OpenCL API, spelled as in Khronos's headers without the
// CL_ prefix. They are generated, so that building Weft needs no headers.
package khr

//go:generate go run ./gen -include /usr/include -constants constants.go -codes ../../runtime/cl/codes.go
