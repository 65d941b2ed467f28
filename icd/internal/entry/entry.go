// Package entry keeps Go's runtime from starting when the core is loaded on Linux.
//
// The Makefile names weft_entry as the library's entry point, in place of the runtime's. It only hands the runtime's
// entry point and its table of signals to weft_loaded, in core/runtime_linux.c. C cannot name those by itself.
package entry
