package simd

import "golang.org/x/sys/cpu"

// supported lists this CPU's paths, slowest first.
func supported() []path {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []path{plainGo}
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return []path{plainGo, avx2, avx512}
	}
	return []path{plainGo, avx2}
}
