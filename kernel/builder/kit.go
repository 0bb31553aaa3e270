package builder

import (
	"context"
	"debug/buildinfo"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/kit"
)

// pluginSettings must be the same when a cell is built as when the kernel was.
var pluginSettings = []string{"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140"}

// pureGo keeps C out of the standard library: cgo serves only to load plugins.
// The launcher compiles the command with the same tags, so that the two share their packages.
const pureGo = "-tags=netgo,osusergo"

// findCC returns the C compiler if a kernel that loads plugins can be built, and otherwise "".
func (b *build) findCC(ctx context.Context) string {
	if b.Static || b.GOOS != runtime.GOOS || b.GOARCH != runtime.GOARCH {
		return ""
	}
	cc, err := b.goCommand(ctx, "env", "CC")
	if err != nil {
		return ""
	}
	// A compiler may lack the C library's headers, or be a stub that asks for developer tools.
	words := append(kit.Words(cc), "-fsyntax-only", "-x", "c", "-")
	probe := exec.CommandContext(ctx, words[0], words[1:]...)
	probe.Stdin = strings.NewReader("#include <dlfcn.h>\n#include <pthread.h>\n")
	if probe.Run() != nil {
		return ""
	}
	return cc
}

// Complete reports whether a kernel has its kit, or can have none.
func Complete(kernel string) bool {
	if _, err := kit.Open(kit.Beside(kernel)); err == nil {
		return true
	}
	info, err := buildinfo.ReadFile(kernel)
	return err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"})
}

// writeKit compiles the linked packages again, for plugins, and puts them in the empty folder dir.
func (b *build) writeKit(ctx context.Context, dir string, flags []string) error {
	b.logf("Compiling the packages again, for %%compile")
	paths, err := b.list(ctx, flags)
	if err != nil {
		return err
	}
	export := []string{"-deps", "-export", "-buildmode=plugin", "-gcflags=all=-dwarf=false", "-f", "{{.ImportPath}} {{.Export}}"}
	list, err := b.goCommand(ctx, slices.Concat([]string{"list"}, flags, export, paths, []string{"runtime/cgo", modulePath + "/kernel/internal/compile/hook"})...)
	if err != nil {
		return err
	}
	archives := map[string]string{}
	for line := range strings.SplitSeq(list, "\n") {
		if path, archive, _ := strings.Cut(line, " "); archive != "" {
			archives[path] = archive
		}
	}
	settings, err := b.goCommand(ctx, slices.Concat([]string{"env"}, pluginSettings, []string{"GOTOOLDIR"})...)
	if err != nil {
		return err
	}
	values := strings.Split(settings, "\n")
	var env []string
	for i, name := range pluginSettings {
		env = append(env, name+"="+values[i])
	}
	return kit.Write(dir, values[len(pluginSettings)], b.cc, env, archives)
}
