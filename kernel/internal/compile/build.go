package compile

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

const (
	cacheBytes  = 500 << 20 // of built cells on disk
	archiveFile = "cell.a"
	pluginFile  = "cell.so"
)

// build is the making of one plugin.
type build struct {
	kit     *kit.Kit
	path    string // of its package; it names all that goes into it
	source  string
	imports map[string][]byte // the archives of earlier cells, by import path
}

// run calls use with the folder of the plugin and the package's archive. It builds them unless the cache has them whole.
func (b build) run(ctx context.Context, use func(dir string) error) error {
	if cache, err := cachedir.Path("cells"); err == nil {
		dir := filepath.Join(cache, path.Base(b.path))
		var failure error
		err := cachedir.Ensure(dir, func(empty string) error {
			prune(cache, cacheBytes)
			failure = b.make(ctx, empty)
			return failure
		})
		if failure != nil {
			return failure
		}
		if err == nil {
			return use(dir)
		}
	}
	dir, err := os.MkdirTemp("", "prefbook-cell-") // the cache cannot be written
	if err != nil {
		return Unavailable(err.Error())
	}
	defer os.RemoveAll(dir)
	if err := b.make(ctx, dir); err != nil {
		return err
	}
	return use(dir)
}

// make leaves the archive and the plugin in dir.
func (b build) make(ctx context.Context, dir string) error {
	inputs := filepath.Join(dir, "inputs")
	if err := os.Mkdir(inputs, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(inputs)
	config := b.kit.ImportConfig()
	files := map[string][]byte{"cell.go": []byte(b.source)}
	for imported, archive := range b.imports {
		files[path.Base(imported)] = archive
		config += fmt.Sprintf("packagefile %s=%s\n", imported, filepath.Join(inputs, path.Base(imported)))
	}
	files["importcfg"] = []byte(config)
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(inputs, name), data, 0o600); err != nil {
			return err
		}
	}
	archive := filepath.Join(dir, archiveFile)
	output, err := b.tool(ctx, inputs, "compile", "-o", archive, "-p", b.path, "-trimpath", inputs, "-dynlink", "-dwarf=false", "-complete", "-pack",
		"-importcfg", "importcfg", "-c", strconv.Itoa(runtime.GOMAXPROCS(0)), "cell.go")
	if err != nil {
		return b.complaint(output, err)
	}
	output, err = b.tool(ctx, inputs, "link", "-o", filepath.Join(dir, pluginFile), "-buildmode=plugin", "-pluginpath", b.path, "-s", "-w",
		"-importcfg", "importcfg", "-extld", b.kit.CC, "-tmpdir", inputs, archive)
	if err != nil {
		first, _, _ := strings.Cut(output, "\n")
		return Unavailable(fmt.Sprintf("linking failed (%v) %s", err, first))
	}
	return nil
}

func (b build) tool(ctx context.Context, dir, name string, args ...string) (output string, err error) {
	cmd := exec.CommandContext(ctx, b.kit.Tool(name), args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), b.kit.Env...)
	cmd.WaitDelay = time.Second / 10 // the C compiler may outlive an interrupted linker
	out, err := cmd.CombinedOutput()
	return string(out), err
}

var (
	complaintLine = regexp.MustCompile(`(?m)^(\S*?):(\d+)(?::\d+)?: (.*)`)
	generatedName = regexp.MustCompile(`\(\*+` + mark + `[sv]\d+` + mark + `([\pL\pN_]+)\)|` + mark + `p\d+\.|` + mark + `|` + box.ExportMark)
)

// complaint turns the compiler's first message into one about the cell.
func (b build) complaint(output string, err error) error {
	parts := complaintLine.FindStringSubmatch(output)
	if parts == nil {
		return Unavailable(fmt.Sprintf("Go's compiler failed (%v) %s", err, strings.TrimSpace(output)))
	}
	fault := &Error{Message: generatedName.ReplaceAllString(parts[3], "$1")}
	if strings.Contains(parts[1], b.path) {
		line, _ := strconv.Atoi(parts[2]) // it matched digits
		fault.Place = cell.Place{Line: line}
	}
	return fault
}

// prune removes the builds that were used least recently, until the rest take no more than most bytes.
// A kernel that has loaded one keeps it in memory.
func prune(cache string, most int64) {
	entries, _ := os.ReadDir(cache) // what cannot be removed now is tried again after the next build
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range builds {
		dir := filepath.Join(cache, info.Name())
		for _, name := range []string{archiveFile, pluginFile} {
			if file, err := os.Stat(filepath.Join(dir, name)); err == nil {
				most -= file.Size()
			}
		}
		abandoned := strings.HasPrefix(info.Name(), cachedir.Unfinished) && time.Since(info.ModTime()) > time.Hour
		if most < 0 || abandoned {
			_ = os.RemoveAll(dir)
		}
	}
}
