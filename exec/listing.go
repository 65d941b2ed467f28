package exec

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// Listing shows what the JIT makes of a kernel for a launch.
type Listing struct {
	Facts     opt.Launch // what the code assumes
	Optimized string     // the IR of one work-item
	Plan      string     // the vectorizer's choices
	Rivals    []string   // the plans that a race would try against it
	Vector    string     // the IR that runs work-groups
	Assembly  string
	Width     int      // the most work-items that run together
	Remarks   []string // where speed was won or lost, each after its position
	// Interpreted is what runs if the launch is tuned to a stage before machine code. The later texts are then empty.
	Interpreted *ir.Func

	kernel *ir.Pos // for a remark that has no position of its own
}

// Listing compiles the kernel as Run would for l on the JIT, whichever engine is in use, and runs nothing.
// Of the arguments only images and samplers need be set. A buffer that is not counts as small and separate.
func (k *Kernel) Listing(l *Launch) (_ *Listing, err error) {
	defer k.catch(&err)
	if err := k.checkKnownArgs(l.Args); err != nil {
		return nil, err
	}
	r := &run{kernel: k}
	if err := r.setRange(l); err != nil {
		return nil, err
	}
	if r.groups == 0 {
		return nil, k.errorf(ErrInvalidLaunch, "the range is empty, so no code runs")
	}
	v, key := k.findVariant(r.describe(l))
	if v != nil {
		v.release()
	}
	listing := &Listing{Facts: key.Launch, kernel: k.source.Pos}
	c, err := k.compile(key, listing)
	if err != nil {
		return nil, err
	}
	listing.Interpreted = c.ir
	return listing, nil
}

// checkKnownArgs checks the arguments whose values are compiled in.
func (k *Kernel) checkKnownArgs(args []Arg) error {
	for i, param := range k.source.Kernel.Args {
		isKnown := param.Kind == ir.ArgImage || param.Kind == ir.ArgSampler
		isSet := i < len(args) && args[i].set && args[i].kind == param.Kind
		if isKnown && !isSet {
			return k.errorf(ErrInvalidLaunch, "argument %d (%s) is not set", i, param.Name)
		}
	}
	return nil
}

func (l *Listing) addOptimized(f *ir.Func) {
	if l != nil {
		l.Optimized = textOf(f)
	}
}

func (l *Listing) addGroup(group *spmd.Group) {
	if l == nil {
		return
	}
	l.Plan, l.Rivals, l.Vector, l.Width = group.Plan.String(), group.Rivals, textOf(group.Func), group.Width
	for _, remark := range group.Remarks {
		l.Remarks = append(l.Remarks, l.placed(remark.Pos, remark.Text))
	}
}

func (l *Listing) addObject(object *codegen.Object) {
	if l == nil {
		return
	}
	l.Assembly = object.Listing()
	said := map[string]bool{}
	for _, pos := range object.Spills() {
		if remark := l.placed(pos, "value is spilled in an inner loop"); !said[remark] {
			said[remark], l.Remarks = true, append(l.Remarks, remark)
		}
	}
}

func (l *Listing) placed(pos *ir.Pos, text string) string {
	return cmp.Or(pos, l.kernel).String() + ": " + text
}

// textOf prints f and all that it calls, with dense numbers.
func textOf(f *ir.Func) string {
	var texts []string
	for _, callee := range f.CallTree() {
		texts = append(texts, callee.Clone().String())
	}
	return strings.Join(texts, "\n")
}

// remark tells the user, if asked to.
func (k *Kernel) remark(text string) {
	if w := k.executor.remarks; w != nil {
		_, _ = io.WriteString(w, "weft: "+text+"\n")
	}
}

// remarkOn tells how the JIT has compiled a new variant. It compiles again, so that launches need keep nothing for it.
func (k *Kernel) remarkOn(v *variant) {
	listing := &Listing{kernel: k.source.Pos}
	if _, err := k.compile(v.key, listing); err == nil {
		k.remark(listing.placed(nil, fmt.Sprintf("the plan '%s' starts%s", pinOf(k.source.Name, v.plan), v.costRemark())))
		for _, text := range listing.Remarks {
			k.remark(text)
		}
	}
}

func (v *variant) costRemark() string {
	return fmt.Sprintf(" (compiled in %.1f ms)", v.compileTime.Seconds()*1000)
}
