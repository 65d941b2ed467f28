// Package pages takes address space from the system and sets what may be done with it. It is empty on
// systems that offer neither, such as WebAssembly.
package pages
