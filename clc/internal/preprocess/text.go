package preprocess

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// text is a file after the first two phases of translation: no trigraphs, no continued lines.
type text struct {
	chars string
	cuts  []cut
}

// cut says that from an offset in chars onwards, so many bytes of the file are missing in all.
type cut struct{ offset, missing int32 }

// isWide reports whether data is UTF-16 or UTF-32: it has their mark, or the NULs that they put between letters.
func isWide(data []byte) bool {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return true
	}
	start := bytes.TrimRight(data[:min(len(data), 16)], "\x00")
	return len(start) > 2 && 3*bytes.Count(start, []byte{0}) >= len(start)
}

// normalize drops a byte order mark, and turns carriage returns that end lines by themselves into newlines.
// The result is the file as diagnostics show it.
func normalize(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	data = bytes.Clone(data)
	beforeNewline := false
	for i := len(data) - 1; i >= 0; i-- {
		if data[i] != '\r' {
			beforeNewline = data[i] == '\n'
		} else if !beforeNewline {
			data[i] = '\n'
		}
	}
	return data
}

func translate(file string) text {
	specials := `\`
	if strings.Contains(file, "??") {
		specials = `\?`
	}
	var chars strings.Builder
	var cuts []cut
	copied := 0
	for at := 0; ; {
		skipped := strings.IndexAny(file[at:], specials)
		if skipped < 0 {
			break
		}
		at += skipped
		replacement, end := replacementAt(file, at)
		if end > at+1 {
			chars.Grow(len(file) - copied)
			chars.WriteString(file[copied:at])
			chars.WriteString(replacement)
			copied = end
			cuts = append(cuts, cut{int32(chars.Len()), int32(copied - chars.Len())})
		}
		at = end
	}
	if cuts == nil {
		return text{chars: file}
	}
	chars.WriteString(file[copied:])
	return text{chars.String(), cuts}
}

// replacementAt returns what stands for the bytes from at to end: a trigraph, a continuation or a plain byte.
func replacementAt(file string, at int) (replacement string, end int) {
	replacement, end = file[at:at+1], at+1
	if at+2 < len(file) && file[at:at+2] == "??" {
		if i := strings.IndexByte("=(/)'<!>-", file[at+2]); i >= 0 {
			replacement, end = `#[\]^{|}~`[i:i+1], at+3
		}
	}
	if replacement == `\` {
		rest := strings.TrimLeft(file[end:], " \t\r\u00a0")
		if strings.HasPrefix(rest, "\n") && !endsInLeadByte(file[:at]) {
			return "", len(file) - len(rest) + 1
		}
	}
	return replacement, end
}

// endsInLeadByte reports whether a backslash after s would be the second half of a character, as GBK and
// Shift JIS have it. A comment that ends so must not swallow the next line.
func endsInLeadByte(s string) bool {
	if s == "" || s[len(s)-1] < utf8.RuneSelf {
		return false
	}
	_, comment, _ := strings.Cut(s[strings.LastIndexByte(s, '\n')+1:], "//")
	return !utf8.ValidString(comment)
}
