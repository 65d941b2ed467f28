package clc

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/preprocess"
)

// options are the parsed options of any step.
type options struct {
	preprocess.Config
	sourceName string

	noWarnings, warningsAreErrors bool
	singlePrecisionConstant       bool
	unsafeMath, finiteMath        bool
	uniformWorkGroups             bool
	debug, argInfo                bool

	createLibrary, enableLinkOptions bool
}

type step uint8

const (
	compiling   step = iota
	translating      // SPIR-V or a binary, whose language is settled
	linking
)

// parseOptions accepts the compiler's options when linking too, because applications pass one string to both
// steps. Only those of withLateFlags have an effect there.
func parseOptions(text string, s step) (*options, error) {
	words, err := splitOptions(text)
	if err != nil {
		return nil, err
	}
	o := &options{Config: preprocess.Config{Version: 120}, sourceName: preprocess.Unnamed}
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case takesValue(word):
			value := word[2:]
			if value == "" && i+1 < len(words) {
				i++
				value = words[i]
			}
			err = o.setValue(word[:2], value)
		case strings.HasPrefix(word, "-cl-std="):
			if s == compiling {
				err = o.setVersion(word)
			}
		case !o.setFlag(word) && !isHint(word):
			err = errorf(ErrOptions, "unknown option %q", word)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case s != linking && (o.createLibrary || o.enableLinkOptions):
		return nil, errorf(ErrOptions, "-create-library and -enable-link-options are options of the linker alone")
	case o.enableLinkOptions && !o.createLibrary:
		return nil, errorf(ErrOptions, "-enable-link-options needs -create-library")
	}
	return o, nil
}

const debugFlag, argInfoFlag = "-g", "-cl-kernel-arg-info"

// withLateFlags returns u with the options of a later step that change no code. They join the unit's own, so
// that a binary keeps them.
func (u *unit) withLateFlags(o *options) *unit {
	changed, in := *u, *u.input
	if o.debug && !u.debug { // in front, since the options may end in a backslash
		changed.debug, in.options = true, debugFlag+" "+in.options
	}
	if o.argInfo && !u.argInfo {
		changed.argInfo, in.options = true, argInfoFlag+" "+in.options
	}
	changed.input = &in
	return &changed
}

func takesValue(word string) bool { return word == "-s" || hasAnyPrefix(word, "-D", "-U", "-I") }

func hasAnyPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func (o *options) setValue(option, value string) error {
	if value == "" {
		return errorf(ErrOptions, "%s needs a value", option)
	}
	switch option {
	case "-I":
		o.IncludeDirs = append(o.IncludeDirs, value)
	case "-s":
		o.sourceName = value
	default:
		o.Defines = append(o.Defines, preprocess.Define{Text: value, Remove: option == "-U"})
	}
	return nil
}

func (o *options) setVersion(word string) error {
	switch v := strings.ToUpper(strings.TrimPrefix(word, "-cl-std=")); v {
	case "CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1":
		o.Version = int(v[2]-'0')*100 + int(v[4]-'0')*10
		return nil
	}
	return errorf(ErrOptions, "%q names no version of OpenCL C; use CL1.2, CL2.0, CL3.0 or CL3.1", word)
}

// setFlag reports whether it knows the option.
func (o *options) setFlag(word string) bool {
	switch word {
	case "-w":
		o.noWarnings = true
	case "-Werror":
		o.warningsAreErrors = true
	case "-cl-single-precision-constant":
		o.singlePrecisionConstant = true
	case "-cl-mad-enable":
		// Products are fused wherever FP_CONTRACT allows.
	case "-cl-finite-math-only":
		o.finiteMath = true
	case "-cl-unsafe-math-optimizations":
		o.unsafeMath = true
	case "-cl-fast-relaxed-math":
		o.FastRelaxedMath, o.unsafeMath, o.finiteMath = true, true, true
	case "-cl-uniform-work-group-size":
		o.uniformWorkGroups = true
	case debugFlag:
		o.debug = true
	case argInfoFlag:
		o.argInfo = true
	case "-create-library":
		o.createLibrary = true
	case "-enable-link-options":
		o.enableLinkOptions = true
	default:
		return false
	}
	return true
}

// isHint reports whether ignoring an option leaves every valid program right.
func isHint(word string) bool {
	switch word {
	case "-cl-fp32-correctly-rounded-divide-sqrt": // Weft always does this
		return true
	case "-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-strict-aliasing", "-cl-no-subgroup-ifp", "-cl-opt-disable":
		return true
	case "-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-profiling":
		return true
	}
	return hasAnyPrefix(word, "-W", "-cl-nv-", "-cl-intel-", "-fbin-", "-fno-bin-", "-save-temps")
}

// splitOptions splits at white space outside quotes, and drops the quotes. It is not a shell: a backslash
// escapes only a double quote or a space, so that Windows paths survive, and a single quote groups only at the
// start of a word or of -I's path, so that -DC='a' defines a character.
func splitOptions(text string) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && hasAnyPrefix(text[i+1:], `"`, " "):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"', c == '\'' && (word == nil || string(word) == "-I"):
			if quote = c; word == nil {
				word = []byte{}
			}
		case c > ' ':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if quote != 0 {
		return nil, errorf(ErrOptions, "a %c in the options is never closed", quote)
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}

// QuotedOptions returns a flag once for each value, such as -I for each folder, ready to be joined to other options.
// Whatever a value holds, it stays one word.
func QuotedOptions(flag string, values ...string) string {
	var text strings.Builder
	for _, value := range values {
		// A backslash escapes only a quote or a space, so final ones stay outside the quotes, and a tab ends the word.
		body := strings.TrimRight(value, `\`)
		text.WriteString("\t" + flag + ` "` + strings.NewReplacer(`"`, `\"`, " ", `\ `).Replace(body) + `"` + value[len(body):] + "\t")
	}
	return text.String()
}
