// Package coverage turns the interpreter's counts of blocks and edges into counts of source lines and
// branches, and adds them to an LCOV file that many tests and processes may share.
package coverage

import (
	"cmp"
	"maps"
	"slices"
)

// Report is the coverage of some files, by their absolute paths.
type Report map[string]*File

// File is the coverage of one source file. Every count is of work-items, and 0 marks what never ran.
type File struct {
	Version   string // of the text that was counted
	Functions map[Function]uint64
	Lines     map[int]uint64
	Branches  map[Branch][2]uint64 // how often the condition was true, and false
}

// Function is the definition of a function.
type Function struct {
	Line int
	Name string
}

// Branch is a condition. A macro or a switch can put several at one place, which Index tells apart.
type Branch struct{ Line, Column, Index int }

func newFile(version string) *File {
	return &File{version, map[Function]uint64{}, map[int]uint64{}, map[Branch][2]uint64{}}
}

// file returns the coverage of a file's present text. The counts of any other text no longer apply.
func (r Report) file(path, version string) *File {
	if r[path] == nil || r[path].Version != version {
		r[path] = newFile(version)
	}
	return r[path]
}

// Add adds the counts of a later report.
func (r Report) Add(other Report) {
	for path, from := range other {
		to := r.file(path, from.Version)
		for function, count := range from.Functions {
			to.Functions[function] += count
		}
		for line, count := range from.Lines {
			to.Lines[line] += count
		}
		for branch, counts := range from.Branches {
			to.addBranch(branch, counts)
		}
	}
}

func (f *File) addBranch(b Branch, counts [2]uint64) {
	sum := f.Branches[b]
	f.Branches[b] = [2]uint64{sum[0] + counts[0], sum[1] + counts[1]}
}

// Paths lists the files in order.
func (r Report) Paths() []string { return slices.Sorted(maps.Keys(r)) }

// SortedBranches lists the branches in the order of the source.
func (f *File) SortedBranches() []Branch {
	return slices.SortedFunc(maps.Keys(f.Branches), func(a, b Branch) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, a.Index-b.Index)
	})
}

// Ratio says how many things ran, of all that could.
type Ratio struct{ Ran, All int }

func (r *Ratio) count(times uint64) {
	r.All++
	if times > 0 {
		r.Ran++
	}
}

// Ratios sums up the file. Each condition is two branches.
func (f *File) Ratios() (functions, lines, branches Ratio) {
	for _, count := range f.Functions {
		functions.count(count)
	}
	for _, count := range f.Lines {
		lines.count(count)
	}
	for _, counts := range f.Branches {
		branches.count(counts[0])
		branches.count(counts[1])
	}
	return functions, lines, branches
}
