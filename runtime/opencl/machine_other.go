//go:build !windows

package opencl

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/weftcl/weft/internal/cgroup"
)

// These are Linux's files. Other systems get the modest figures.

const firstCPU = "/sys/devices/system/cpu/cpu0/"

func systemMemory() uint64 {
	return min(readNumber("/proc/meminfo", "MemTotal:", modestMemory>>10)<<10, cgroup.MemoryLimit(""))
}

func clockMHz() uint32 {
	if kHz := readNumber(firstCPU+"cpufreq/cpuinfo_max_freq", "", 0); kHz != 0 {
		return uint32(kHz / 1000)
	}
	return uint32(readNumber("/proc/cpuinfo", "cpu MHz\t\t:", modestClockMHz))
}

func cacheSize() uint64 {
	kilobytes := readNumber(firstCPU+"cache/index2/size", "", modestCache>>10)
	return readNumber(firstCPU+"cache/index3/size", "", kilobytes) << 10
}

var processorModel = sync.OnceValue(func() string {
	model, _, _ := strings.Cut(readAfter("/proc/cpuinfo", "model name\t:"), "\n")
	return strings.TrimSpace(model)
})

// readAfter returns what follows the first label in a file.
func readAfter(file, label string) string {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), label)
	return rest
}

func readNumber(file, label string, fallback uint64) uint64 {
	var number uint64
	if _, err := fmt.Sscanf(readAfter(file, label), "%d", &number); err != nil {
		return fallback
	}
	return number
}
