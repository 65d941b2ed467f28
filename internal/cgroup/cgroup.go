// Package cgroup reads the memory limit of Linux's control groups, of version 1 and 2. It follows the steps of
// icd/front/cgroup.c, which explains them.
package cgroup

import (
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Unlimited is the limit where there is none.
const Unlimited uint64 = math.MaxUint64

var unescaper = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// MemoryLimit returns the tightest limit of the process's control groups and those above them. top goes before
// every path, and is "" but in tests.
func MemoryLimit(top string) uint64 {
	limit, groups := Unlimited, read(top+"/proc/self/cgroup")
	for line := range strings.SplitSeq(read(top+"/proc/self/mountinfo"), "\n") {
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Split(before, " "), strings.Split(after, " ")
		if len(mount) < 5 || len(system) < 3 {
			continue
		}
		root, point := unescaper.Replace(mount[3]), top+unescaper.Replace(mount[4])
		switch kind, options := system[0], system[2]; {
		case kind == "cgroup2":
			if group, ok := groupBelow(root, groups, ""); ok {
				limit = min(limit, tightest(point, group, "memory.max"))
			}
		case kind == "cgroup" && lists(options, "memory"):
			if group, ok := groupBelow(root, groups, "memory"); ok {
				_, hidden, _ := strings.Cut(read(path.Join(point, group, "memory.stat")), "hierarchical_memory_limit ")
				limit = min(limit, tightest(point, group, "memory.limit_in_bytes"), parseLimit(hidden))
			}
		}
	}
	return limit
}

// groupBelow returns the path from a mount's root to the process's group for a controller, if that is inside.
func groupBelow(root, groups, controller string) (string, bool) {
	for line := range strings.SplitSeq(groups, "\n") {
		if fields := strings.SplitN(line, ":", 3); len(fields) == 3 && lists(fields[1], controller) {
			rest, inside := strings.CutPrefix(fields[2]+"/", strings.TrimSuffix(root, "/")+"/")
			return rest, inside && !strings.HasPrefix(rest, "../")
		}
	}
	return "", false
}

func tightest(point, group, file string) uint64 {
	limit := Unlimited
	for group = path.Join("/", group); ; group = path.Dir(group) {
		if limit = min(limit, parseLimit(read(path.Join(point, group, file)))); group == "/" {
			return limit
		}
	}
}

func lists(list, word string) bool { return slices.Contains(strings.Split(list, ","), word) }

func parseLimit(text string) uint64 {
	line, _, _ := strings.Cut(text, "\n")
	limit, err := strconv.ParseUint(line, 10, 64)
	if err != nil {
		return Unlimited
	}
	return limit
}

// read takes a missing file for an empty one.
func read(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}
