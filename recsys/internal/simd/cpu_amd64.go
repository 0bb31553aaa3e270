package simd

import "golang.org/x/sys/cpu"

func widest() path {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return plainGo
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW:
		return avx512
	}
	return avx2
}
