package builder

import (
	"context"
	"encoding/json"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/prefbook/prefbook/kernel/internal/bindgen"
)

const (
	modulePath  = "github.com/prefbook/prefbook"
	entryDir    = "kernel/cmd/prefbook-kernel"
	gophernotes = "github.com/gopherdata/gophernotes"
)

// linked lists what every kernel can import, beside the standard library.
var linked = []string{
	modulePath + "/recsys/...", modulePath + "/kernel/widgets",
	"github.com/go-gota/gota/dataframe", "github.com/go-gota/gota/series",
	"gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/floats", "gonum.org/v1/gonum/floats/scalar",
	"gonum.org/v1/gonum/stat", "gonum.org/v1/gonum/stat/combin", "gonum.org/v1/gonum/stat/distuv",
	"gonum.org/v1/gonum/stat/distmv", "gonum.org/v1/gonum/stat/distmat", "gonum.org/v1/gonum/stat/sampleuv",
	"gonum.org/v1/gonum/optimize", "gonum.org/v1/gonum/diff/fd", "gonum.org/v1/gonum/mathext",
	"gonum.org/v1/plot", "gonum.org/v1/plot/font", "gonum.org/v1/plot/palette/...", "gonum.org/v1/plot/plotter",
	"gonum.org/v1/plot/plotutil", "gonum.org/v1/plot/text", "gonum.org/v1/plot/vg", "gonum.org/v1/plot/vg/draw",
	"gonum.org/v1/plot/vg/vgimg", "gonum.org/v1/plot/vg/vgpdf", "gonum.org/v1/plot/vg/vgsvg",
}

// unlinked matches the standard packages that cannot work in an interpreter, or that serve only
// compilers, tests and particular systems.
var unlinked = regexp.MustCompile(`^(debug|embed|go|log/syslog|plugin|runtime/(cgo|coverage|race)|syscall|testing|unsafe)(/|$)|mlkemtest`)

// linkedSource takes the place of the entry package's standin.go.
const linkedSource = `package main

import (
	_ "embed"

	"` + modulePath + `/kernel/internal/link"
	"` + modulePath + `/kernel/internal/linked/standard"
	"` + modulePath + `/kernel/internal/linked/modules"
)

//go:embed catalog.zip
var packageCatalog string

var linkedPackages = []link.Bindings{standard.Packages, modules.Packages}
`

// overlay writes the generated files under scratch, and returns the file through which
// the go command sees them and gophernotes' files as part of the module.
func (b *build) overlay(ctx context.Context, scratch string, flags, paths []string) (string, error) {
	loader := bindgen.Loader{Dir: b.Source, Env: b.env, Flags: flags}
	pkgs, err := loader.Load(ctx, append(slices.Clip(paths), gophernotes)...) // for the display package
	if err != nil {
		return "", err
	}
	b.logf("Generating bindings")
	files, err := generate(pkgs)
	if err != nil {
		return "", err
	}
	replace, err := b.gophernotesFiles(ctx, flags)
	if err != nil {
		return "", err
	}
	for name, data := range files {
		path := filepath.Join(scratch, filepath.Base(name))
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(b.Source, name)] = path
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

// list returns the paths of the packages to link in.
func (b *build) list(ctx context.Context, flags []string) ([]string, error) {
	patterns := append([]string{"std"}, linked...)
	for _, e := range b.extras {
		patterns = append(patterns, e.pkg+"/...")
	}
	// Listing first spares the compiler the packages that are left out.
	list, err := b.goCommand(ctx, slices.Concat([]string{"list", "-e", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`}, flags, patterns)...)
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(strings.Fields(list), func(path string) bool {
		// recsys takes types from its internal packages, whose doc comments the catalog needs.
		return unlinked.MatchString(path) || !bindgen.Importable(path) && !strings.HasPrefix(path, modulePath)
	})
	for _, e := range b.extras {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path+"/", e.pkg+"/") }) {
			return nil, fmt.Errorf("%s has no package that can be imported without cgo", e.pkg)
		}
	}
	return paths, nil
}

// generate returns the generated files by their path in the module. The standard library's
// bindings are a package apart, which Go's build cache keeps when recsys changes.
func generate(pkgs []*packages.Package) (map[string][]byte, error) {
	var standard, modules []*types.Package
	for _, pkg := range pkgs {
		switch host, _, _ := strings.Cut(pkg.PkgPath, "/"); {
		case !bindgen.Importable(pkg.PkgPath), pkg.PkgPath == gophernotes:
		case strings.Contains(host, "."):
			modules = append(modules, pkg.Types)
		default:
			standard = append(standard, pkg.Types)
		}
	}
	catalog, err := bindgen.Catalog(pkgs)
	return map[string][]byte{
		entryDir + "/standin.go":                      []byte(linkedSource),
		entryDir + "/catalog.zip":                     catalog,
		"kernel/internal/linked/standard/standard.go": bindgen.Source("standard", standard, true),
		"kernel/internal/linked/modules/modules.go":   bindgen.Source("modules", modules, false),
	}, err
}

// gophernotesFiles maps a path in the entry package to each file of gophernotes but its main.go.
func (b *build) gophernotesFiles(ctx context.Context, flags []string) (map[string]string, error) {
	const format = `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	list, err := b.goCommand(ctx, slices.Concat([]string{"list", "-f", format}, flags, []string{gophernotes})...)
	if err != nil {
		return nil, err
	}
	replace := map[string]string{}
	for path := range strings.SplitSeq(list, "\n") {
		if name := filepath.Base(path); name != "main.go" {
			replace[filepath.Join(b.Source, entryDir, "gophernotes_"+name)] = path
		}
	}
	return replace, nil
}
