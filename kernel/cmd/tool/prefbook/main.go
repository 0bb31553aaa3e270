// Prefbook, as "go tool prefbook" runs it, compiles the real command and then becomes it.
//
// The go command compiles a tool in silence, and the real one has hundreds of packages. This one
// imports a few of the standard library's, so it starts within seconds and can show progress.
package main

import (
	"bufio"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	command        = "github.com/prefbook/prefbook/kernel/cmd/prefbook"
	reportInterval = 3 * time.Second
)

// sharedFlags are those of package builder, which then finds the command's packages compiled.
// Debugging information costs an eighth of the compiler's time, but this program's own part of the standard library has it already.
var sharedFlags = []string{"-tags=netgo,osusergo", "-gcflags=all=-dwarf=false", "-gcflags=std="}

func main() {
	binary, err := build(os.Stderr, sharedFlags...)
	if err == nil {
		err = syscall.Exec(binary, append([]string{"prefbook"}, os.Args[1:]...), os.Environ())
	}
	fmt.Fprintln(os.Stderr, "prefbook:", err)
	os.Exit(1)
}

// build brings this clone's binary up to date. Go leaves one alone that already is.
func build(log io.Writer, flags ...string) (binary string, err error) {
	if binary, err = binaryPath(); err != nil {
		return "", err
	}
	args := append([]string{"build", "-v", "-buildvcs=false", "-ldflags=-w", "-o", binary}, flags...)
	cmd := exec.Command("go", append(args, command)...)
	cmd.Env = append([]string{"GOGC=400", "GOMEMLIMIT=1500MiB"}, os.Environ()...) // as package builder does
	cmd.Env = append(cmd.Env, "CGO_ENABLED=0")                                    // it needs no C compiler, nor one that works
	output, err := cmd.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	showProgress(log, output)
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("compiling the command: %w", err)
	}
	return binary, nil
}

func binaryPath() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	clone := fnv.New64a()
	clone.Write(module)
	return filepath.Join(cache, "prefbook", "commands", fmt.Sprintf("%x", clone.Sum64()), "prefbook"), nil
}

// showProgress counts the packages that "go build -v" names, and passes its other lines on.
func showProgress(log io.Writer, output io.Reader) {
	packages := 0
	reported := time.Now()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.ContainsAny(lines.Text(), " \t") {
			fmt.Fprintln(log, lines.Text())
			continue
		}
		packages++
		if packages == 1 {
			fmt.Fprintln(log, "Compiling prefbook (a minute or two the first time)")
		}
		if time.Since(reported) >= reportInterval {
			fmt.Fprintf(log, "  %d packages so far\n", packages)
			reported = time.Now()
		}
	}
}
