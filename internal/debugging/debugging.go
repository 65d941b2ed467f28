// Package debugging reads WEFT_DEBUG, whose words turn on the aids for finding faults of Weft itself.
package debugging

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/process"
)

// Options are what the words ask for.
type Options struct {
	Compare bool // every launch runs on both engines
	Crash   bool // a fatal error in the driver ends the process, with a traceback
	// Instruments is nil unless a word is about passes. Only the compiler knows whether their names are right.
	Instruments *pass.Instruments
}

const words = "bisect=N, compare, crash, dump=PASS, skip=PASS, verify"

// FromEnv reads the list of words, which commas separate. It may be unset or empty.
func FromEnv() (Options, error) {
	var o Options
	for word := range strings.SplitSeq(os.Getenv("WEFT_DEBUG"), ",") {
		if err := o.set(strings.TrimSpace(word)); err != nil {
			return Options{}, err
		}
	}
	return o, nil
}

func (o *Options) set(word string) error {
	switch name, value, _ := strings.Cut(word, "="); {
	case word == "":
	case word == "compare":
		o.Compare = true
	case word == "crash":
		o.Crash = true
	case word == "verify":
		o.instruments().Verify = true
	case name == "dump":
		o.instruments().Dump = append(o.instruments().Dump, value)
	case name == "skip":
		o.instruments().Skip = append(o.instruments().Skip, value)
	case name == "bisect":
		limit, err := strconv.ParseUint(value, 10, 63)
		if err != nil {
			return fmt.Errorf("WEFT_DEBUG has the word %q, but bisect takes a number of at least 0, as in bisect=40", word)
		}
		o.instruments().Bisect, o.instruments().Limit = true, int64(limit)
	default:
		return fmt.Errorf("WEFT_DEBUG has the word %q, but must list some of these, with commas between: %s", word, words)
	}
	return nil
}

func (o *Options) instruments() *pass.Instruments {
	if o.Instruments == nil {
		o.Instruments = &pass.Instruments{Output: process.Stderr}
	}
	return o.Instruments
}
