package coverage

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// copiesSuffix names, after the LCOV file, the folder for sources that are on no disk.
const copiesSuffix = ".sources"

// source is a text that was compiled, with the files that it came from.
type source struct {
	text       []byte
	lineStarts []int  // in the text as it was compiled
	parts      []part // the first that has a line is meant
	unsaved    string // the path of the copy, until it is written
}

// part says that some lines of a source are in a file, shift lines further down.
type part struct {
	path, version      string
	first, last, shift int
}

// Read returns the text of a file, with line ends as the compiler counts them, and its version.
func Read(path string) (text []byte, version string, err error) {
	if text, err = os.ReadFile(path); err != nil {
		return nil, "", err
	}
	text = withNewlines(bytes.TrimPrefix(text, []byte("\ufeff")))
	return text, versionOf(text), nil
}

// withNewlines ends each line with a newline alone.
func withNewlines(text []byte) (result []byte) {
	for line := range bytes.Lines(text) {
		body, ended := bytes.CutSuffix(line, []byte("\n"))
		if result = append(result, bytes.ReplaceAll(bytes.TrimRight(body, "\r"), []byte("\r"), []byte("\n"))...); ended {
			result = append(result, '\n')
		}
	}
	return result
}

func versionOf(text []byte) string {
	hash := fnv.New64a()
	_, _ = hash.Write(text) // never fails
	return fmt.Sprintf("%016x", hash.Sum64())
}

// locate finds a source among the candidates. It goes by their text, since applications hand over strings with no name,
// often several files joined together. The lines that are in no file go to a copy in the given folder.
func locate(file *ir.File, copies string, candidates func() []string) *source {
	s := &source{text: withNewlines(file.Text), lineStarts: []int{0}}
	for i, c := range file.Text {
		if c == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	s.matchNamed(file.Name)
	if len(s.parts) > 0 || len(bytes.TrimSpace(s.text)) == 0 {
		return s
	}
	for _, path := range candidates() {
		s.matchContained(path)
	}
	version := versionOf(s.text)
	s.unsaved = filepath.Join(copies, version+".cl")
	s.parts = append(s.parts, part{s.unsaved, version, 1, math.MaxInt, 0})
	return s
}

// readCandidate returns a part for all of a file, or no text if the file is of no use.
func readCandidate(name string) (text []byte, whole part) {
	const largest = 16 << 20
	path, err := filepath.Abs(name)
	if info, statErr := os.Stat(name); err != nil || statErr != nil || !info.Mode().IsRegular() || info.Size() > largest || strings.ContainsAny(path, "\r\n") {
		return nil, part{}
	}
	text, version, _ := Read(path)
	return text, part{path, version, 1, math.MaxInt, 0}
}

// matchNamed looks for the source in the file of its name. Blank lines and columns may have been put before
// it to make the positions agree, as for a string in a Go file. SPIR-V has only blanks.
func (s *source) matchNamed(name string) {
	if text, whole := readCandidate(name); len(text) > 0 && bytes.Contains(text, bytes.TrimSpace(s.text)) {
		s.parts = append(s.parts, whole)
	}
}

// matchContained looks for a whole file in the source.
func (s *source) matchContained(name string) {
	text, p := readCandidate(name)
	text = bytes.TrimRight(text, " \t\n")
	if at := bytes.Index(s.text, text); len(text) > 0 && at >= 0 {
		p.first = 1 + bytes.Count(s.text[:at], []byte("\n"))
		p.last, p.shift = p.first+bytes.Count(text, []byte("\n")), 1-p.first
		// The longest goes first, since a short file may be part of it by chance.
		s.parts = append(s.parts, p)
		slices.SortStableFunc(s.parts, func(a, b part) int { return (b.last - b.first) - (a.last - a.first) })
	}
}

// kernelFiles lists the .cl files under the working folder, but gives up on a huge one.
func kernelFiles() (paths []string) {
	budget := 20000
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error { // which passes over what it cannot read
		budget--
		switch {
		case err != nil:
		case budget == 0:
			return fs.SkipAll
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || strings.HasSuffix(path, copiesSuffix)):
			return fs.SkipDir
		case filepath.Ext(path) == ".cl":
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// lineColumn is pos.LineColumn without a pass over the text.
func (s *source) lineColumn(pos *ir.Pos) (line, column int) {
	line, _ = slices.BinarySearch(s.lineStarts, int(pos.Offset)+1)
	return line, int(pos.Offset) - s.lineStarts[line-1] + 1
}

// saveCopy writes the copy of the source once a report refers to it.
func (s *source) saveCopy(report Report) error {
	if report[s.unsaved] == nil {
		return nil
	}
	path := s.unsaved
	s.unsaved = ""
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return transform(path, func([]byte) ([]byte, error) { return s.text, nil })
}
