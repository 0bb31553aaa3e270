// Package kit is what a kernel needs to build cells as plugins: Go's compiler and linker, and every
// linked package compiled for dynamic linking. It needs no source, no go command and no writable files,
// so one copy serves every user of a machine.
package kit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	suffix       = ".kit" // after the kernel's name
	manifestFile = "kit.json"
)

var tools = []string{"compile", "link"}

// Kit describes a kit's folder.
type Kit struct {
	Dir      string            `json:"-"`
	ID       string            // changes with all that a plugin depends on
	Env      []string          // the settings with which the kernel was built
	CC       string            // the C compiler, which the linker calls
	Packages map[string]string // import path to the name of its archive
}

// Beside returns the folder of the kit that belongs to a kernel binary.
func Beside(kernel string) string {
	if resolved, err := filepath.EvalSymlinks(kernel); err == nil {
		kernel = resolved
	}
	return kernel + suffix
}

// Open reads the kit in dir.
func Open(dir string) (*Kit, error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil {
		return nil, err
	}
	k := &Kit{Dir: dir}
	return k, json.Unmarshal(data, k)
}

// Tool returns the path of "compile" or "link".
func (k *Kit) Tool(name string) string { return filepath.Join(k.Dir, name) }

// ImportConfig lists the packages in the form that the compiler and the linker read.
func (k *Kit) ImportConfig() string {
	var config strings.Builder
	for path, archive := range k.Packages {
		fmt.Fprintf(&config, "packagefile %s=%s\n", path, filepath.Join(k.Dir, archive))
	}
	return config.String()
}

var word = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

// Words splits a command such as "ccache gcc", as the go command splits CC.
func Words(command string) (words []string) {
	for _, match := range word.FindAllStringSubmatch(command, -1) {
		words = append(words, match[1]+match[2]+match[3])
	}
	return words
}

// Write makes a kit in the empty folder dir. archives maps import paths to files in Go's build cache,
// which are named by their content.
func Write(dir, toolDir, cc string, env []string, archives map[string]string) error {
	for _, name := range tools { // never linked, so that nothing done to a kit can reach Go's own
		if err := copyFile(filepath.Join(dir, name), filepath.Join(toolDir, name)); err != nil {
			return err
		}
	}
	k := Kit{Env: env, CC: cc, Packages: map[string]string{}}
	files := map[string]string{}
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(archives)) {
		name := filepath.Base(archives[path]) + ".a"
		k.Packages[path] = name
		files[name] = archives[path]
		_, _ = fmt.Fprintln(hash, path, name) // a hash cannot fail
	}
	k.ID = fmt.Sprintf("%x", hash.Sum(nil)[:12])
	return k.place(dir, files)
}
