package regularfile

import "os"

// Same reports whether two paths lead to one file that is there.
func Same(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
