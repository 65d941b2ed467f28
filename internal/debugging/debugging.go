// Package debugging reads WEFT_DEBUG, whose words turn on the aids for finding faults of Weft itself.
package debugging

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Options has a field for each word.
type Options struct {
	Compare bool // every launch runs on both engines
	Crash   bool // a fatal error in the driver ends the process, with a traceback
}

// FromEnv reads the list of words, which commas separate. It may be unset or empty.
func FromEnv() (Options, error) {
	var o Options
	words, text := map[string]*bool{"compare": &o.Compare, "crash": &o.Crash}, os.Getenv("WEFT_DEBUG")
	for word := range strings.SplitSeq(text, ",") {
		if word = strings.TrimSpace(word); words[word] != nil {
			*words[word] = true
		} else if word != "" {
			known := strings.Join(slices.Sorted(maps.Keys(words)), ", ")
			return Options{}, fmt.Errorf("WEFT_DEBUG has the word %q, but must list some of these, with commas between: %s", word, known)
		}
	}
	return o, nil
}
