package ir

// Twins holds what stands in another function for a function's values and blocks, by their IDs.
type Twins struct {
	Values []*Value
	Blocks []*Block
}

// NewTwins returns empty tables for f as it is now.
func (f *Func) NewTwins() Twins {
	return Twins{make([]*Value, f.numValues), make([]*Block, f.numBlocks)}
}

// Copy appends copies of swept blocks to a function. Their neighbours, and the parameters and results that they
// use from elsewhere, must have twins already.
func (t Twins) Copy(into *Func, blocks []*Block) {
	for _, b := range blocks {
		twin := into.NewBlock()
		twin.Unroll, twin.Cold, twin.Values = b.Unroll, b.Cold, make([]*Value, len(b.Values))
		t.Blocks[b.ID] = twin
		for i, v := range b.Values {
			w := into.NewValue(v.Op, v.Type, v.Args...)
			w.Flags, w.Aux, w.Sym, w.Pos, w.Block = v.Flags, v.Aux, v.Sym, v.Pos, twin
			twin.Values[i], t.Values[v.ID] = w, w
		}
	}
	for _, b := range blocks {
		twin := t.Blocks[b.ID]
		twin.Preds, twin.Succs = t.Of(b.Preds), t.Of(b.Succs)
		for _, v := range twin.Values {
			for i, arg := range v.Args {
				if t.Values[arg.ID] == nil {
					t.Values[arg.ID] = into.Import(arg)
				}
				v.Args[i] = t.Values[arg.ID]
			}
		}
	}
}

// Of returns the twins of some blocks.
func (t Twins) Of(blocks []*Block) []*Block {
	twins := make([]*Block, len(blocks))
	for i, b := range blocks {
		twins[i] = t.Blocks[b.ID]
	}
	return twins
}
