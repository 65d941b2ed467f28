package opencl

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
)

// What the device reports of the machine comes from Linux's files, and is read only when asked for.
// Where a file is missing, a modest figure stands in.

var (
	systemMemory = sync.OnceValue(func() uint64 {
		kilobytes := readNumber("/proc/meminfo", "MemTotal:", 4<<20)
		return min(kilobytes<<10, memoryQuota())
	})
	clockMHz = sync.OnceValue(func() uint32 {
		if kHz := readNumber(firstCPU+"cpufreq/cpuinfo_max_freq", "", 0); kHz != 0 {
			return uint32(kHz / 1000)
		}
		return uint32(readNumber("/proc/cpuinfo", "cpu MHz\t\t:", 1000))
	})
	cacheSize = sync.OnceValue(func() uint64 {
		kilobytes := readNumber(firstCPU+"cache/index2/size", "", 256)
		return readNumber(firstCPU+"cache/index3/size", "", kilobytes) << 10
	})
)

const firstCPU = "/sys/devices/system/cpu/cpu0/"

// memoryQuota returns the tightest limit of the process's control group and those above it.
func memoryQuota() uint64 {
	const unlimited = 1<<64 - 1
	quota := readNumber("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", unlimited)
	group, _, _ := strings.Cut(readAfter("/proc/self/cgroup", "0::"), "\n")
	for group = path.Join("/", group); ; group = path.Dir(group) {
		quota = min(quota, readNumber(path.Join("/sys/fs/cgroup", group, "memory.max"), "", unlimited))
		if group == "/" {
			return quota
		}
	}
}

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
