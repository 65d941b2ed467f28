package array

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/weftcl/weft/internal/ir"
)

// recordField is a field of a NumPy record.
type recordField struct {
	name    string
	t       reflect.Type
	numbers []number
}

func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[float16.Num]()
}

// splitRecord deals the numbers of a record to its fields.
func splitRecord(numbers []number, t reflect.Type) (fields []recordField) {
	for field := range t.Fields() {
		own, _ := appendGoNumbers(nil, field.Type)
		fields, numbers = append(fields, recordField{field.Tag.Get("npy"), field.Type, numbers[:len(own)]}), numbers[len(own):]
	}
	return fields
}

// members returns the fields of a struct as C names them, with those of an anonymous member in its place.
func members(layout *ir.Layout) (all []ir.Field) {
	for _, field := range fields(layout) {
		if field.Name == "" {
			all = append(all, members(field.Layout)...)
		} else {
			all = append(all, field)
		}
	}
	return all
}

func innermost(layout *ir.Layout) *ir.Layout {
	for layout.Elem != nil {
		layout = layout.Elem
	}
	return layout
}

// arrangeByName puts the numbers of a NumPy value in the order of a struct or vector. Where either lacks
// names, the numbers stay in their order. The path, with its last dot, is for errors.
func arrangeByName(numbers []number, from reflect.Type, to *ir.Layout, path string) (arranged []number, err error) {
	if !isRecord(from) {
		return numbers, nil
	}
	given := splitRecord(numbers, from)
	wanted := wantedFields(given, to)
	if wanted == nil {
		return numbers, nil
	}
	byName := make(map[string]recordField, len(given))
	for _, field := range given {
		byName[field.name] = field
	}
	var missing, extra []string
	for _, member := range wanted {
		field, ok := byName[member.Name]
		delete(byName, member.Name)
		if !ok {
			missing = append(missing, path+member.Name)
			continue
		}
		own, err := arrangeField(field, member.Layout, path+member.Name)
		if err != nil {
			return nil, err
		}
		arranged = append(arranged, own...)
	}
	for _, field := range given {
		if _, left := byName[field.name]; left && (to.Scalar == "" || to.Len != 3 || field.name != unusedLane) {
			extra = append(extra, path+field.name)
		}
	}
	return arranged, mismatch(missing, extra, to)
}

func mismatch(missing, extra []string, to *ir.Layout) error {
	var faults []string
	if missing != nil {
		faults = append(faults, "the file lacks "+strings.Join(missing, ", "))
	}
	if extra != nil && to.Scalar != "" {
		faults = append(faults, "the vector has no "+strings.Join(extra, ", "))
	} else if extra != nil {
		faults = append(faults, "the struct has no "+strings.Join(extra, ", "))
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("fields are matched by name: %s", strings.Join(faults, "; "))
}

// wantedFields returns the parts of a type under the names that the record should have for them, or nil
// if the two cannot be matched by name.
func wantedFields(given []recordField, to *ir.Layout) []ir.Field {
	names, numbered := make([]string, len(given)), true
	for i, field := range given {
		names[i], numbered = field.name, numbered && field.name == "f"+strconv.Itoa(i) // as NumPy calls those with no name
	}
	if to.Scalar != "" {
		if numbered || to.Len == 1 {
			return nil
		}
		return wantedLanes(given, names, to)
	}
	wanted := members(to)
	hasAll := !slices.ContainsFunc(wanted, func(member ir.Field) bool { return !slices.Contains(names, member.Name) })
	if hasAll || !numbered && !to.Nameless {
		return wanted
	}
	if len(wanted) != len(names) {
		return nil
	}
	for i := range wanted { // paired in order, since their own fields may have names
		wanted[i].Name = names[i]
	}
	return wanted
}

// unusedLane is what PyOpenCL calls the fourth field of a vector of 3.
const unusedLane = "padding0"

// wantedLanes returns the lanes of a vector by name, or nil if taking the fields in order
// neither puts one in a lane of another name nor drops one.
func wantedLanes(given []recordField, names []string, vector *ir.Layout) (lanes []ir.Field) {
	spelling := laneNames(names, vector.Len)
	count, named, misplaced := 0, false, false
	for _, field := range given {
		if lane := slices.Index(spelling, field.name); lane >= 0 {
			named, misplaced = true, misplaced || lane != count
		}
		count += len(field.numbers)
	}
	dropsField := vector.Len == 3 && count == 4 && len(given) > 1 && names[len(names)-1] != unusedLane
	if !misplaced && !dropsField && (!named || count == vector.Len) {
		return nil
	}
	for _, name := range spelling {
		lanes = append(lanes, ir.Field{Name: name, Layout: Vector(vector.Scalar, 1).layout})
	}
	return lanes
}

// laneNames returns OpenCL C's names for so many lanes, in the spelling that shares most with the names of a record.
func laneNames(names []string, lanes int) (best []string) {
	spellings := []string{"x y z w", "s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf"}
	if slices.Contains(names, "r") || slices.Contains(names, "g") { // a and b alone are just letters
		spellings = append(spellings, "r g b a")
	}
	fewestMissing := lanes + 1
	for _, spelling := range spellings {
		all := strings.Fields(spelling)
		if len(all) < lanes {
			continue
		}
		missing := slices.DeleteFunc(slices.Clone(all[:lanes]), func(name string) bool { return slices.Contains(names, name) })
		if len(missing) < fewestMissing {
			best, fewestMissing = all[:lanes], len(missing)
		}
	}
	return best
}

// arrangeField returns exactly the numbers of a member, so that no field spills into the next.
func arrangeField(field recordField, to *ir.Layout, path string) (arranged []number, err error) {
	from, count := field.t, 1
	for ; from.Kind() == reflect.Array; from = from.Elem() {
		count *= from.Len()
	}
	for element := range slices.Chunk(field.numbers, max(len(field.numbers)/max(count, 1), 1)) {
		own, err := arrangeByName(element, from, innermost(to), path+".")
		if err != nil {
			return nil, err
		}
		arranged = append(arranged, own...)
	}
	member := ElementOf(to)
	places, withGaps := member.places(true)
	switch len(arranged) {
	case member.Numbers():
		return arranged, nil
	case withGaps:
		for i, place := range places {
			arranged[i] = arranged[place]
		}
		return arranged[:len(places)], nil
	}
	return nil, fmt.Errorf("the field %s has %d numbers in the file, and %d in the struct", path, len(arranged), member.Numbers())
}
