//go:build !amd64

package simd

func widest() path { return plainGo }
