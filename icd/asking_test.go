//go:build linux

package icd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/weftcl/weft/internal/cgroup"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/testenv"
	"github.com/weftcl/weft/runtime/opencl"
)

func TestAskingIsFree(t *testing.T) {
	runScenarios(t, "asking_is_free", "timers_share_the_events_clock", "core_keeps_to_the_answers", "sized_by_the_process")
}

func answersOf(t *testing.T, device *opencl.Device) string {
	var text strings.Builder
	for name := range uint32(1 << 16) {
		value, err := device.Info(name)
		if err != nil {
			continue
		}
		encoded := make([]byte, 1<<14)
		size, err := opencl.Answer(value, unsafe.Pointer(&encoded[0]), uint64(len(encoded)))
		require.NoError(t, err)
		fmt.Fprintf(&text, "%#x ", name)
		if name == khr.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS || name == khr.DEVICE_SPIRV_EXTENSIONS {
			for _, address := range unsafe.Slice((**byte)(unsafe.Pointer(&encoded[0])), uintptr(size)/unsafe.Sizeof(&size)) {
				text.WriteString(unix.BytePtrToString(address) + ",")
			}
		} else {
			fmt.Fprintf(&text, "%x", encoded[:size])
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestFrontDescribesTheDeviceAsTheCoreDoes(t *testing.T) {
	// Go counts processors by other rules than the driver, so the default number of threads is not compared.
	for _, settings := range []string{
		"WEFT_THREADS=1", "WEFT_THREADS=+07 WEFT_DEVICE_TYPE=gpu WEFT_ISA=avx2", "WEFT_THREADS=2 WEFT_ENGINE=interp",
		"WEFT_THREADS=1024 WEFT_DEVICE_TYPE=cpu WEFT_ENGINE=jit WEFT_ISA=avx512", "WEFT_THREADS=3 WEFT_CHECK=1",
	} {
		t.Run(settings, func(t *testing.T) {
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			config, err := opencl.ConfigFromEnv()
			require.NoError(t, err)
			platform := opencl.NewPlatform(config)
			defer platform.Close()
			assert.Equal(t, answersOf(t, platform.Device()), scenario(t, "device_info").with(strings.Fields(settings)...).output())
		})
	}
}

func TestAskingNamesAWrongVariable(t *testing.T) {
	for _, setting := range []string{
		"WEFT_ENGINE=JIT", "WEFT_ISA=sse", "WEFT_THREADS=0", "WEFT_THREADS=1025", "WEFT_THREADS= 2", "WEFT_THREADS=2x",
		"WEFT_THREADS=+", "WEFT_THREADS=-1", "WEFT_THREADS=4294967298", "WEFT_THREADS=" + strings.Repeat("9", 100),
	} {
		name, value, _ := strings.Cut(setting, "=")
		code, message := scenario(t, "device_name").with(setting).run()
		assert.Equal(t, fmt.Sprintln(khr.INVALID_VALUE), code, setting)
		assert.Contains(t, message, fmt.Sprintf("weft: %s is %q", name, value))
	}
}

func TestFrontKnowsWhatTheProcessorLacks(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("emulates x86-64 processors")
	}
	testenv.NeedPackage(t, "qemu-user", "qemu-x86_64")
	for model, want := range map[string]string{
		"Haswell":            ": 8",
		"Haswell,-abm,-f16c": " (interpreter: this CPU lacks F16C, LZCNT): 1",
		"Haswell,-xsave":     " (interpreter: this CPU lacks AVX, AVX2, FMA): 1",
		"Nehalem":            " (interpreter: this CPU lacks AVX, AVX2, FMA, F16C, BMI1, BMI2, LZCNT): 1",
	} {
		options := []string{"-cpu", model + ",model-id=  Some Model "}
		name, _ := application(t, "qemu-x86_64", append(options, scenario(t, "device_name").Args...)...).with("WEFT_ENGINE=jit").run()
		assert.Equal(t, "Weft CPU on Some Model"+want+"\n", name)
	}
}

func measurer(t *testing.T) string {
	return compile(t, "testdata/measure.c", "front/cgroup.c", "front/machine_linux.c")
}

func TestMoreThan1024Processors(t *testing.T) {
	assert.Equal(t, "3\n4095\n", application(t, measurer(t)).output())
}

func TestLimitsOfControlGroups(t *testing.T) {
	unified := func(root, point string) string {
		return "1 0 8:1 / / rw - ext4 /dev/root rw\n30 1 0:26 " + root + " " + point + " rw shared:4 master:1 - cgroup2 none rw,nsdelegate\n"
	}
	split := func(root string) string {
		return "31 1 0:27 " + root + " /g/set rw - cgroup cgroup rw,cpuset\n32 1 0:28 " + root + " /g/time rw - cgroup cgroup rw,cpuacct,cpu\n" +
			"33 1 0:29 " + root + " /g/mem rw - cgroup cgroup rw,memory\n"
	}
	type files = map[string]string
	measure := measurer(t)
	for name, c := range map[string]struct {
		mounts, groups string
		files          files
		cores, memory  uint64 // 0 for no limit
	}{
		"none":              {},
		"v2 without limits": {unified("/", "/g"), "0::/a", files{"g/a/cpu.max": "max 100000", "g/a/memory.max": "max"}, 0, 0},
		"v2 with tighter ancestors": {unified("/", "/g"), "0::/a/b/c", files{
			"g/a/b/c/cpu.max": "800000 100000", "g/a/cpu.max": "125000 50000", "g/a/b/c/memory.max": "900", "g/a/b/memory.max": "700",
			"g/other/memory.max": "1", "memory.max": "1",
		}, 3, 700},
		"v2 in a namespace":      {unified("/", "/g"), "0::/", files{"g/cpu.max": "1000 100000", "g/memory.max": "8589934592"}, 1, 8 << 30},
		"v2 without a namespace": {unified("/box/1", "/g"), "0::/box/1/job", files{"g/job/memory.max": "500", "g/cpu.max": "2 1", "g/box/1/memory.max": "1"}, 2, 500},
		"v2 with odd names":      {unified(`/a\134x2db`, `/my\040g`), `0::/a\x2db/c:d e`, files{"my g/c:d e/memory.max": "400"}, 0, 400},
		"another group's mount":  {unified("/box/1", "/g"), "0::/box/12", files{"g/memory.max": "1", "g2/memory.max": "1"}, 0, 0},
		"outside the namespace":  {unified("/", "/g"), "0::/../a", files{"g/memory.max": "1", "a/memory.max": "1"}, 0, 0},
		"v1 beside v2": {split("/") + unified("/", "/g/v2"), "4:cpuset:/x\n3:cpuacct,cpu:/a/b\n2:memory:/m/n\n0::/", files{
			"g/time/a/b/cpu.cfs_quota_us": "-1", "g/time/a/b/cpu.cfs_period_us": "100000",
			"g/time/a/cpu.cfs_quota_us": "400000", "g/time/a/cpu.cfs_period_us": "100000",
			"g/time/x/cpu.cfs_quota_us": "1", "g/time/x/cpu.cfs_period_us": "1",
			"g/mem/m/n/memory.limit_in_bytes": "9223372036854771712", "g/mem/m/memory.limit_in_bytes": "600",
		}, 4, 600},
		"v1 in a container": {split("/box/1"), "3:cpuacct,cpu:/box/1\n2:memory:/box/1", files{
			"g/time/cpu.cfs_quota_us": "150000", "g/time/cpu.cfs_period_us": "100000",
			"g/mem/memory.limit_in_bytes": "900", "g/mem/memory.stat": "cache 1\nhierarchical_memory_limit 300\nrss 2",
		}, 2, 300},
		"broken lines": {"- \n1 - cgroup2\n" + unified("/", "/g"), "\n0\n0::/", files{"g/cpu.max": "5 0", "g/memory.max": ""}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			write := func(path, text string) {
				require.NoError(t, os.MkdirAll(filepath.Join(top, filepath.Dir(path)), 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(top, path), []byte(text+"\n"), 0o644))
			}
			write("proc/self/mountinfo", c.mounts)
			write("proc/self/cgroup", c.groups)
			for path, text := range c.files {
				write(path, text)
			}
			cores, memory := cmp.Or(c.cores, cgroup.Unlimited), cmp.Or(c.memory, cgroup.Unlimited)
			assert.Equal(t, fmt.Sprintln(cores, memory), application(t, measure, top).output())
			assert.Equal(t, memory, cgroup.MemoryLimit(top))
		})
	}
}
