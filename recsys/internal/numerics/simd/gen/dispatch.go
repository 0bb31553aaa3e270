package main

import (
	"errors"
	"fmt"
	"go/format"
	"os"
	"strings"
)

// The Go functions that call each kernel's chosen version.

// writePortable writes the Go files that do not depend on a translation.
func writePortable() error {
	var numbers, names string
	for i, k := range kernels {
		numbers += fmt.Sprintf("%sKernel = %d\n", k.name, i)
		names += fmt.Sprintf("%q,\n", k.name)
	}
	list := fmt.Sprintf("package simd\n\nconst (\n%s)\n\nvar kernelNames = [...]string{\n%s}\n", numbers, names)
	return errors.Join(
		writeFormatted("kernels.go", list),
		writeGo("dispatch_amd64.go", "amd64", func(k kernel) string { return k.dispatch(avx2.name, avx512.name) }),
		writeGo("dispatch_other.go", "!amd64 && !arm64", func(k kernel) string { return k.dispatch() }),
	)
}

// writeGo writes a file with some declarations for each kernel.
func writeGo(file, constraint string, declare func(k kernel) string) error {
	source := fmt.Sprintf("//go:build %s\n\npackage simd\n", constraint)
	for _, k := range kernels {
		source += declare(k)
	}
	return writeFormatted(file, source)
}

func writeFormatted(file, source string) error {
	formatted, err := format.Source([]byte(generated + source))
	if err != nil {
		return err
	}
	return os.WriteFile(file, formatted, 0o644)
}

// dispatch is a function that chooses among the given versions and plain Go.
func (k kernel) dispatch(versions ...string) string {
	body := k.call("Go")
	if len(versions) > 0 {
		cases := ""
		for _, version := range versions {
			cases += fmt.Sprintf("case %s:\n%s", strings.ToLower(version), k.call(version))
		}
		body = fmt.Sprintf("switch chosen[%sKernel] {\n%sdefault:\n%s}\n", k.name, cases, body)
	}
	return fmt.Sprintf("\nfunc %s(%s) %s {\n%s}\n", k.name, k.params, k.result, body)
}

func (k kernel) call(version string) string {
	var args []string
	for param := range strings.SplitSeq(k.params, ",") {
		args = append(args, strings.Fields(param)[0])
	}
	call := fmt.Sprintf("%s%s(%s)\n", k.name, version, strings.Join(args, ", "))
	if k.result != "" {
		return "return " + call
	}
	return call
}

// stub declares a version that is in assembly.
func (k kernel) stub(version string) string {
	return fmt.Sprintf("\n//go:noescape\nfunc %s%s(%s) %s\n", k.name, version, k.params, k.result)
}
