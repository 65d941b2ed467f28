//go:build unix && !linux

package heap

func adviseHugePages([]byte) {}
