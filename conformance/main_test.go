package conformance

import (
	"os"
	"testing"

	"github.com/weftcl/weft/internal/opt"
)

func TestMain(m *testing.M) {
	opt.VerifyPasses = true
	os.Exit(m.Run())
}
