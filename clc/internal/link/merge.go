// Package link joins IR modules by the names of their exported functions and globals.
package link

import (
	"slices"
	"strconv"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/internal/ir"
)

// symbol is a function or a global.
type symbol struct {
	function *ir.Func
	global   *ir.Global
}

func (s symbol) name() string {
	if s.function != nil {
		return s.function.Name
	}
	return s.global.Name
}

func (s symbol) pos() *ir.Pos {
	if s.function != nil {
		return s.function.Pos
	}
	return s.global.Pos
}

func (s symbol) defined() bool {
	if s.function != nil {
		return len(s.function.Blocks) > 0
	}
	return !s.global.Declared
}

func (s symbol) linkOnce() bool {
	if s.function != nil {
		return s.function.LinkOnce
	}
	return s.global.LinkOnce
}

// external reports whether the name of s means the same in every module.
func (s symbol) external() bool {
	if s.function != nil {
		return s.function.Exported || s.function.Kernel != nil || !s.defined()
	}
	return s.global.Exported || s.global.Declared
}

// fits reports whether code written for the declaration s works with other.
func (s symbol) fits(other symbol) bool {
	if f, g := s.function, other.function; f != nil || g != nil {
		sameType := func(a, b *ir.Value) bool { return a.Type == b.Type }
		return f != nil && g != nil && f.Result == g.Result && slices.EqualFunc(f.Params, g.Params, sameType)
	}
	a, b := s.global, other.global
	unsized := a.Size == 0 || b.Declared && b.Size == 0
	return a.Space == b.Space && (a.Size == b.Size || unsized)
}

func symbols(modules []*ir.Module) []symbol {
	var all []symbol
	for _, m := range modules {
		for _, f := range m.Funcs {
			all = append(all, symbol{function: f})
		}
		for _, g := range m.Globals {
			all = append(all, symbol{global: g})
		}
	}
	return all
}

// Merge returns a copy of all the modules in one, where declarations are replaced by the definitions that
// exist. It only reads its inputs. It returns nil after reporting duplicate or mismatched symbols.
func Merge(log *source.Log, modules []*ir.Module) *ir.Module {
	all := symbols(modules)
	chosen := resolve(log, all)
	if log.Failed() {
		return nil
	}
	merged := &ir.Module{}
	copies := map[symbol]symbol{}
	seen := map[string]int{}
	for _, s := range all {
		if _, copied := copies[s]; copied || s.external() && chosen[s.name()] != s {
			continue
		}
		// Private functions of several modules may share a name, which listings could not tell apart.
		name := s.name()
		if _, taken := chosen[name]; !s.external() && s.function != nil {
			seen[name]++
			if taken || seen[name] > 1 {
				name += "." + strconv.Itoa(seen[name])
			}
		}
		copies[s] = addCopy(merged, s, name)
	}
	for _, s := range all {
		if s.external() {
			copies[s] = copies[chosen[s.name()]]
		}
	}
	redirect(merged, copies)
	return merged
}

// resolve chooses for each external name its definition, or else its first declaration.
func resolve(log *source.Log, all []symbol) map[string]symbol {
	chosen := map[string]symbol{}
	for _, s := range all {
		if !s.external() {
			continue
		}
		switch first, ok := chosen[s.name()]; {
		case !ok, s.defined() && (!first.defined() || first.linkOnce() && !s.linkOnce()):
			chosen[s.name()] = s
		case s.defined() && !s.linkOnce():
			log.Errorf(log.Set.FromIR(s.pos()), "'%s' is defined more than once", s.name()).
				Note(log.Set.FromIR(first.pos()), "the first definition is here")
		}
	}
	for _, s := range all {
		if other := chosen[s.name()]; (!s.defined() || s.linkOnce()) && !s.fits(other) {
			log.Errorf(log.Set.FromIR(s.pos()), "'%s' has another type in another part of the program", s.name()).
				Note(log.Set.FromIR(other.pos()), "the other declaration is here")
		}
	}
	return chosen
}

func addCopy(m *ir.Module, s symbol, name string) symbol {
	if s.function != nil {
		f := s.function.Clone()
		f.Name = name
		m.Funcs = append(m.Funcs, f)
		return symbol{function: f}
	}
	g := *s.global
	g.Relocs = slices.Clone(g.Relocs)
	m.Globals = append(m.Globals, &g)
	return symbol{global: &g}
}

// redirect makes every reference in m lead to a copy.
func redirect(m *ir.Module, copies map[symbol]symbol) {
	for _, g := range m.Globals {
		for i := range g.Relocs {
			g.Relocs[i].Target = copies[symbol{global: g.Relocs[i].Target}].global
		}
	}
	for _, f := range m.Funcs {
		for v := range f.Values {
			if v.Op == ir.OpCall || v.Op == ir.OpChild {
				v.Sym = copies[symbol{function: v.Callee()}].function
			}
			for i, arg := range v.Args {
				if arg.Op == ir.OpGlobal {
					v.Args[i] = f.Address(copies[symbol{global: arg.Global()}].global)
				}
			}
		}
	}
}
