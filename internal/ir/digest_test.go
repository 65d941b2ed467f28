package ir

import (
	"crypto/sha256"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const digested = `global @inner constant size 4 align 4 data "\x07"
global @table constant size 16 align 8 data "\x01" reloc 8 @inner 0
func @twice(%x i32) i32 noinline {
entry:
  %y = add i32 %x, %x
  return %y
}
kernel @k(%out ptr.global restrict, %n i32) {
entry:
  %a = alloca ptr.private "a" size 16 align 4
  jump -> head
head: unroll 4
  %t = load i32 @table
  %u = call i32 @twice %t
  %v = load i32x2 %a
  %w = shuffle i32x2 %v, %v [1 0]
  %old = atomic i32 %out, %u [add] {acquire device}
  store.volatile %a, %w
  %again = slt bool %old, i32:9
  branch %again -> head, done
done:
  return
}`

func digestOf(t *testing.T, text string, change func(*Func)) string {
	module, err := Parse(text)
	require.NoError(t, err, text)
	hash, kernel := sha256.New(), module.Kernels()[0]
	change(kernel)
	Digest(hash, kernel)
	return string(hash.Sum(nil))
}

func TestEveryChangeShowsInTheDigest(t *testing.T) {
	same := func(*Func) {}
	usual := digestOf(t, digested, same)
	assert.Equal(t, usual, digestOf(t, "global @unused local size 4 align 4\n"+digested, same))
	for old, changed := range map[string]string{
		`\x07`: `\x08`, "@inner 0": "@inner 1", " noinline": "", "add i32 %x": "mul i32 %x", " restrict": "", `"a" size 16`: `"a" size 32`,
		"unroll 4": "unroll 2", "[1 0]": "[1 1]", "[add]": "[xchg]", "acquire": "relaxed", ".volatile": "", "i32:9": "i32:8",
		"%out, %u": "%out, %t", "head, done": "done, head",
	} {
		assert.NotEqual(t, usual, digestOf(t, strings.Replace(digested, old, changed, 1), same), old)
	}
	at := func(name string, offset uint32) string {
		return digestOf(t, digested, func(f *Func) { f.Entry().Values[0].Pos = &Pos{File: &File{Name: name}, Offset: offset} })
	}
	assert.NotEqual(t, at("a.cl", 1), at("a.cl", 2))
	assert.Equal(t, at("a.cl", 1), at("b.cl", 1))
}

func TestTheDigestKnowsEveryField(t *testing.T) {
	for typ, fields := range map[reflect.Type]int{
		reflect.TypeFor[Func](): 13, reflect.TypeFor[Block](): 8, reflect.TypeFor[Value](): 10, reflect.TypeFor[Type](): 3,
		reflect.TypeFor[Kernel](): 6, reflect.TypeFor[Arg](): 12, reflect.TypeFor[Layout](): 8, reflect.TypeFor[Field](): 3,
		reflect.TypeFor[Global](): 8, reflect.TypeFor[Variable](): 6, reflect.TypeFor[Reloc](): 3,
	} {
		assert.Equal(t, fields, typ.NumField(), "if a front end sets the new field of %v, add it to Digest", typ)
	}
}
