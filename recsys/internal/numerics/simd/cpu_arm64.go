package simd

import "golang.org/x/sys/cpu"

// supported lists this CPU's paths, slowest first.
func supported() []path {
	if cpu.ARM64.HasASIMD {
		return []path{plainGo, neon}
	}
	return []path{plainGo}
}
