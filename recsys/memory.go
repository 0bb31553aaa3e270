package recsys

import "github.com/prefbook/prefbook/recsys/internal/numerics/memory"

// MemoryLimit is the most bytes that this process can use as things stand, under the machine's and any
// container's limits. This package changes no setting of its host: a program that runs close to a limit
// should pass this to debug.SetMemoryLimit, as the notebook's kernel does, lest garbage end a job that fits.
func MemoryLimit() int64 { return memory.Limit() }
