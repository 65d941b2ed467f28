package group

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/ir"
)

// The table of deferred sums. It lies on the stack of the group function, and has an entry for each cache line that has
// been added to. An entry is found by a hash of the address, and is valid if it is among those in use and has the right
// tag, so nothing need be cleared (Briggs and Torczon 1993). When the table is full, and when the function ends, every
// sum that is not zero becomes one atomic. If that saved too few, the rest of the call makes its atomics at once.
//
//	atomic %p, %x [add]      =>      e = entries[hash(p)]
//	                                 if (e < used && tags[e] == line(p)) sums[e][p % 64] += x; else claim(p, x)

const (
	lineBits   = 6
	lineBytes  = 1 << lineBits
	hashBits   = 12
	numEntries = 1024
	// leastSaving is how many sums an atomic must stand for, on average, to be worth the table.
	leastSaving = 2
)

// The fields of the table, by their offsets.
const (
	usedField    = 0                          // I32: the entries in use
	addedField   = 4                          // I32: the sums since the table was empty
	gaveUpField  = 8                          // I32: not zero once atomics are made at once
	entriesField = lineBytes                  // an I16 for each hash
	tagsField    = entriesField + 2<<hashBits // an I64 for each entry
	sumsField    = tagsField + 8*numEntries   // and a line
	tableBytes   = sumsField + lineBytes*numEntries
)

// sumTable emits code for a table of sums of one type.
type sumTable struct {
	*ir.Builder
	table *ir.Value
	t     ir.Type
}

// DeferSums rewrites the atomics of a group function that are marked kernel.Deferred. It takes one of them as a model.
func DeferSums(f *ir.Func, model *ir.Value) {
	s := sumTable{Builder: ir.NewBuilder(f.Entry()), t: model.Type}
	s.table = s.Alloca(&ir.Variable{Name: "sums", Size: tableBytes, Align: lineBytes})
	for _, offset := range []int64{usedField, addedField, gaveUpField} {
		s.Store(s.field(offset), s.Const(ir.I32, 0))
	}
	flush := newFlush(model)
	claim := newClaim(model, flush)
	for _, b := range slices.Clone(f.Blocks) {
		if b.Terminator().Op == ir.OpReturn {
			ir.NewBuilder(b).Call(flush, s.table)
		}
		for i, v := range slices.Backward(b.Values) {
			if v.Sym == (kernel.Deferred{}) {
				rest := b.SplitAt(i)
				s.Block, s.Pos = b, v.Pos
				s.add(v.Args[0], v.Args[1], claim, rest)
				v.ReplaceWith(s.Undef(v.Type))
			}
		}
	}
	f.Sweep()
}

func (s sumTable) field(offset int64) *ir.Value { return s.Offset(s.table, offset) }

func (s sumTable) count(offset int64) *ir.Value { return s.Load(ir.I32, s.field(offset)) }

func (s sumTable) addTo(pointer, x *ir.Value) {
	s.Store(pointer, s.Binary(ir.OpAdd, s.Load(x.Type, pointer), x))
}

// split returns the tag of an address, and the offset of its word in the line. The tag keeps any misalignment.
func (s sumTable) split(address *ir.Value) (tag, offset *ir.Value) {
	wordBits := int64(lineBytes - s.t.Size())
	return s.BinaryInt(ir.OpAnd, address, ^wordBits), s.BinaryInt(ir.OpAnd, address, wordBits)
}

// hashed returns where the number of an address's entry is kept.
func (s sumTable) hashed(address *ir.Value) *ir.Value {
	hash := s.Binary(ir.OpXor, s.BinaryInt(ir.OpLShr, address, lineBits), s.BinaryInt(ir.OpLShr, address, lineBits+hashBits))
	return s.Offset(s.PtrAdd(s.table, s.BinaryInt(ir.OpAnd, hash, 1<<hashBits-1), 2), entriesField)
}

func (s sumTable) tagOf(entry *ir.Value) *ir.Value {
	return s.Offset(s.PtrAdd(s.table, entry, 8), tagsField)
}

func (s sumTable) sumOf(entry, offset *ir.Value) *ir.Value {
	return s.Offset(s.PtrAdd(s.PtrAdd(s.table, entry, lineBytes), offset, 1), sumsField)
}

func (s sumTable) lineType() ir.Type { return s.t.Vector(lineBytes / s.t.Size()) }

func (s sumTable) atomicAdd(pointer, x *ir.Value) {
	s.EmitAux(ir.OpAtomic, s.t, uint64(ir.AtomicAdd), pointer, x)
}

// add emits one deferred sum, and goes on to rest.
func (s sumTable) add(pointer, x *ir.Value, claim *ir.Func, rest *ir.Block) {
	miss, absent := s.AddBlock(), s.AddBlock()
	address := s.Emit(ir.OpPtrToInt, ir.I64, pointer)
	tag, offset := s.split(address)
	entry := s.Emit(ir.OpZExt, ir.I32, s.Load(ir.I16, s.hashed(address)))
	s.LeaveUnless(s.Binary(ir.OpULt, entry, s.count(usedField)), miss)
	s.LeaveUnless(s.Binary(ir.OpEq, s.Load(ir.I64, s.tagOf(entry)), tag), miss)
	s.addTo(s.sumOf(entry, offset), x)
	s.addTo(s.field(addedField), s.Const(ir.I32, 1))
	s.Jump(rest)

	s.Block = miss
	s.LeaveIf(s.BinaryInt(ir.OpEq, s.count(gaveUpField), 0), absent)
	s.atomicAdd(pointer, x)
	s.Jump(rest)

	s.Block, absent.Cold = absent, true
	s.Call(claim, s.table, address, x)
	s.Jump(rest)
}

// newHelper starts a function whose first parameter is the table. A fault in it is laid to the model's line.
func newHelper(name string, model *ir.Value, params ...ir.Type) sumTable {
	f := ir.NewFunc(name, ir.Void, append([]ir.Type{ir.Ptr(ir.SpacePrivate)}, params...)...)
	s := sumTable{Builder: ir.NewBuilder(f.NewBlock()), table: f.Params[0], t: model.Type}
	f.Pos, s.Pos = model.Pos, model.Pos
	return s
}

// newClaim returns a function that gives an address and its addend a new entry.
func newClaim(model *ir.Value, flush *ir.Func) *ir.Func {
	s := newHelper("claim sum", model, ir.I64, model.Type)
	address, x, hasRoom := s.Params[1], s.Params[2], s.AddBlock()
	s.LeaveUnless(s.BinaryInt(ir.OpEq, s.count(usedField), numEntries), hasRoom)
	s.Call(flush, s.table)
	s.Enter(hasRoom)

	entry := s.count(usedField)
	tag, offset := s.split(address)
	s.Store(s.hashed(address), s.Emit(ir.OpTrunc, ir.I16, entry))
	s.Store(s.tagOf(entry), tag)
	s.Store(s.sumOf(entry, s.Const(ir.I64, 0)), s.Const(s.lineType(), 0))
	s.Store(s.sumOf(entry, offset), x)
	s.addTo(s.field(usedField), s.Const(ir.I32, 1))
	s.addTo(s.field(addedField), s.Const(ir.I32, 1))
	s.Return()
	return s.Func
}

// newFlush returns a function that makes the atomics for all entries, and empties the table.
func newFlush(model *ir.Value) *ir.Func {
	s := newHelper("flush sums", model)
	used, atomics, done := s.count(usedField), s.Declare(s.Const(ir.I32, 0)), s.AddBlock()
	s.LeaveIf(s.BinaryInt(ir.OpEq, used, 0), done)
	s.CountTo(used, func(entry *ir.Value) {
		tag, next := s.Load(ir.I64, s.tagOf(entry)), s.AddBlock()
		pending := s.BinaryInt(ir.OpNe, s.Load(s.lineType(), s.sumOf(entry, s.Const(ir.I64, 0))), 0)
		s.LeaveUnless(s.Emit(ir.OpAny, ir.Bool, pending), next)
		widen.SearchLanes(s.Builder, pending, func(word *ir.Value) {
			offset := s.Emit(ir.OpZExt, ir.I64, s.BinaryInt(ir.OpMul, word, int64(s.t.Size())))
			pointer := s.Emit(ir.OpIntToPtr, ir.Ptr(ir.SpaceGlobal), s.Binary(ir.OpAdd, tag, offset))
			s.atomicAdd(pointer, s.Load(s.t, s.sumOf(entry, offset)))
			s.Assign(atomics, s.BinaryInt(ir.OpAdd, s.Read(atomics), 1))
		}, next)
		s.Block = next
	})
	savedTooFew := s.Binary(ir.OpULt, s.count(addedField), s.BinaryInt(ir.OpMul, s.Read(atomics), leastSaving))
	s.Store(s.field(gaveUpField), s.Emit(ir.OpZExt, ir.I32, savedTooFew))
	s.Store(s.field(usedField), s.Const(ir.I32, 0))
	s.Store(s.field(addedField), s.Const(ir.I32, 0))
	s.Enter(done)
	s.Return()
	s.Finish()
	return s.Func
}
