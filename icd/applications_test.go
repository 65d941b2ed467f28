//go:build linux

package icd

import (
	"crypto/md5"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/testenv"
)

func TestFirstPrograms(t *testing.T) {
	tutorial := compile(t, "testdata/first_programs.c")
	assert.Contains(t, application(t, tutorial).output(), ": right\n")
	assert.Contains(t, application(t, tutorial, "gpu").with("WEFT_DEVICE_TYPE=gpu").output(), ": right\n")
}

func TestClinfo(t *testing.T) {
	testenv.NeedPackage(t, "clinfo", "clinfo")
	for _, kind := range []string{"cpu", "gpu"} {
		text := application(t, "clinfo").with("WEFT_DEVICE_TYPE=" + kind).output()
		assert.Regexp(t, `Platform Name +Weft\n`, text)
		assert.Regexp(t, `(?i)Device Type +`+kind+`\n`, text)
		assert.Regexp(t, `Preferred work group size multiple \(kernel\) +\d+\n`, text)
		assert.Empty(t, regexp.MustCompile(`.*(: error -?\d+>|size mismatch).*`).FindAllString(text, -1))
	}
}

func TestPyOpenCL(t *testing.T) {
	testenv.NeedPackage(t, "python3-pyopencl", "/usr/lib/python3/dist-packages/pyopencl")
	text, _ := application(t, "/usr/bin/python3", "-B", "testdata/arrays.py").run()
	assert.Equal(t, "right\n", text)
}

func TestCLBlast(t *testing.T) {
	testenv.NeedPackage(t, "libclblast-dev", "/usr/include/clblast_c.h")
	assert.Equal(t, "right\n", application(t, compile(t, "testdata/blas.c", "-lclblast")).output())
}

func TestHashcat(t *testing.T) {
	testenv.NeedPackage(t, "hashcat", "hashcat")
	hash := fmt.Sprintf("%x", md5.Sum([]byte("weft")))
	host := application(t, "hashcat", "--quiet", "--potfile-disable", "--session", filepath.Base(scratch),
		"--backend-ignore-cuda", "--hash-type", "0", "--attack-mode", "3", hash, "w?l?l?l")
	text, _ := host.run()
	assert.Contains(t, text, hash+":weft\n")
}
