// Package icd holds Weft's OpenCL driver, and the tests that load it into real programs. It has no Go API.
//
// Loading Go starts threads and installs signal handlers, which a program that only asks about devices
// should not pay for. So the driver is two libraries:
//
//	front/         libweft.so, in C: answers for the platform and its device, and loads the core on first real use
//	core/          libweft-core.so: the cgo boundary, which on Linux keeps Go apart from the host; see guest.h
//	internal/api   handles and marshalling, over package opencl
//	internal/gen   writes the entry points of both sides from Khronos's headers
//
// Built AS_LOADER, the front is libOpenCL.so.1. On Windows the three are weft.dll, weft-core.dll and OpenCL.dll.
//
// An entry point of the front packs its arguments into words, and passes them with the number of its
// slot in the dispatch table to the one function that the core exports for calls.
package icd

//go:generate go run ./internal/gen -include /usr/include
//go:generate go run ../exec/internal/codegen/cheader front/isa.gen.h
