package preprocess

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
)

// includes is what the preprocessor remembers of files.
type includes struct {
	headers        map[location]*header // nil where there is no file
	once           map[identity]bool
	entered, bytes int
}

// location is a path on disk, or among Config.Headers.
type location struct {
	path     string
	embedded bool
}

// identity tells files apart for #pragma once. Paths would not: several may lead to one file.
type identity struct{ base, chars string }

// header is a file, read once however often it is included.
type header struct {
	location
	content *ir.File
	text    text
	guard   token.Symbol // while this macro is defined, the file amounts to nothing
	once    bool
}

func (h *header) identity() identity { return identity{filepath.Base(h.path), h.text.chars} }

func (p *Preprocessor) newHeader(where location, data []byte, includedAt source.Pos) *header {
	p.checkSize(len(data), includedAt)
	if isWide(data) {
		p.fatalf(includedAt, "%s is encoded as UTF-16 or UTF-32; save it as UTF-8", where.path)
	}
	data = normalize(data)
	return &header{location: where, content: &ir.File{Name: where.path, Text: data}, text: translate(string(data))}
}

func (p *Preprocessor) checkSize(more int, pos source.Pos) {
	if more > MaxSourceBytes-p.bytes {
		p.fatalf(pos, "the source and its includes exceed the limit of %d MiB", MaxSourceBytes>>20)
	}
}

func (p *Preprocessor) enter(h *header, searched int, includedAt source.Pos) {
	p.checkSize(len(h.content.Text), includedAt)
	p.bytes += len(h.content.Text)
	if len(p.inputs) > MaxIncludeDepth {
		p.fatalf(includedAt, "#include is nested deeper than the limit of %d", MaxIncludeDepth)
	}
	p.entered++
	if p.entered > MaxIncludes {
		p.fatalf(includedAt, "the program includes more than the limit of %d files", MaxIncludes)
	}
	p.push(&input{lexer: p.newLexer(h.content, h.text, includedAt), header: h, searched: searched})
}

func (p *Preprocessor) include(pos source.Pos, skip int) {
	line := p.input.appendLine(nil)
	if len(line) > 0 {
		pos = line[0].Pos
	}
	name, quoted := p.headerName(line, pos)
	if name == "" {
		return
	}
	h, searched := p.find(name, quoted, skip, pos)
	if h == nil {
		p.fatalf(pos, "'%s' file not found", name)
	}
	h.once = h.once || len(p.once) > 0 && p.once[h.identity()]
	if !h.once && (h.guard == token.None || p.lookup(h.guard) == nil) {
		p.enter(h, searched, pos)
	}
}

// headerName reads "name" or <name>, or macros that give one. The name is empty after an error.
func (p *Preprocessor) headerName(tokens []token.Token, pos source.Pos) (name string, quoted bool) {
	if len(tokens) > 0 && tokens[0].Kind == token.Ident {
		tokens = p.appendExpanded(nil, tokens, pos)
	}
	spelling := p.join(tokens, pos, false)
	closer := ">"
	if quoted = strings.HasPrefix(spelling, `"`); quoted {
		closer = `"`
	}
	if quoted || strings.HasPrefix(spelling, "<") {
		if name, rest, closed := strings.Cut(spelling[1:], closer); closed && name != "" {
			if rest != "" {
				p.log.Warnf(tokens[len(tokens)-1].Pos, "extra tokens after the file name")
			}
			return name, quoted
		}
	}
	p.log.Errorf(pos, `expected "FILENAME" or <FILENAME>`)
	return "", false
}

// find looks beside the including file if the name is quoted, and then along the search path: among the
// embedded headers, in the include directories, and in the working directory. For #include_next it passes over
// the start of that path instead. It also returns how much of the path it has searched.
func (p *Preprocessor) find(name string, quoted bool, skip int, pos source.Pos) (h *header, searched int) {
	path := []location{{filepath.Clean(name), true}}
	if filepath.IsAbs(name) {
		skip = 0
	} else {
		if from := p.input.header; quoted && skip == 0 {
			if h := p.lookAt(location{filepath.Join(filepath.Dir(from.path), name), from.embedded}, pos); h != nil {
				return h, p.input.searched
			}
		}
		for _, dir := range p.IncludeDirs {
			path = append(path, location{path: filepath.Join(dir, name)})
		}
	}
	path = append(path, location{path: filepath.Clean(name)})
	for searched = skip; h == nil && searched < len(path); searched++ {
		h = p.lookAt(path[searched], pos)
	}
	return h, searched
}

func (p *Preprocessor) lookAt(place location, pos source.Pos) *header {
	place.path = filepath.ToSlash(place.path)
	h, known := p.headers[place]
	if !known {
		h = p.load(place, pos)
		p.headers[place] = h
	}
	return h
}

func (p *Preprocessor) load(where location, pos source.Pos) *header {
	if where.embedded {
		if data, ok := p.Headers[where.path]; ok {
			return p.newHeader(where, data, pos)
		}
		return nil
	}
	if p.ReadFile == nil {
		return nil
	}
	data, err := p.ReadFile(where.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		p.fatalf(pos, "cannot read the included file: %v", err)
	}
	return p.newHeader(where, data, pos)
}
