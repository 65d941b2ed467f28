//go:build !linux && (unix || windows)

package heap

func adviseHugePages([]byte) {}
