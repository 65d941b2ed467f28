package examples

import (
	"crypto/aes"
	"math/rand/v2"
	"testing"

	"golang.org/x/crypto/xts"

	"github.com/weftcl/weft/runtime/cltest"
)

const sectorSize = 512

func TestXTSAgreesWithGo(t *testing.T) {
	const sectors, firstSector = 6, uint64(1<<32 - 2)
	keys, data := make([]byte, 32), make([]byte, sectors*sectorSize)
	for _, bytes := range [][]byte{keys, data} {
		_, _ = rand.NewChaCha8([32]byte{byte(len(bytes))}).Read(bytes) // never fails
	}
	cipher, err := xts.NewCipher(aes.NewCipher, keys)
	if err != nil {
		t.Fatal(err)
	}
	want := make([]byte, len(data))
	for i := range uint64(sectors) {
		cipher.Encrypt(want[i*sectorSize:], data[i*sectorSize:][:sectorSize], firstSector+i)
	}

	cltest.BuildFile(t, "xts.cl").Run(t, "xts", cltest.Global(sectors).Local(3), keys, firstSector, data)
	cltest.Equal(t, data, want)
}

func BenchmarkXTS(b *testing.B) {
	const sectors = 4096
	p := cltest.BuildFile(b, "xts.cl")
	keys, data := make([]byte, 32), make([]byte, sectors*sectorSize)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		p.Run(b, "xts", cltest.Global(sectors), keys, 0, data)
	}
}
