// Package compile is the back end for cells that start with %compile. It turns a cell into a Go
// package, builds that as a plugin, and loads it into the kernel.
//
// The package is the cell's own text with few changes. The notebook's variables and earlier functions
// are reached through their slots, and the types of earlier compiled cells by importing their packages.
package compile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"plugin"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/compile/hook"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

// Unavailable says why no cell can be compiled here.
type Unavailable string

func (u Unavailable) Error() string { return string(u) }

// Error is a complaint of Go's compiler.
type Error struct {
	Place   cell.Place
	Message string
}

func (e *Error) Error() string { return e.Message }

// Compiler is the back end that compiles. A process can have only one.
type Compiler struct {
	backend.Notebook
	folder string                  // of the kit
	kit    *kit.Kit                // nil until it has been opened
	units  sync.Map                // import path to *unit
	homes  map[types.Object]string // a compiled type or generic function to the import path of its package

	proxies   atomic.Pointer[[]box.Proxy] // the library's, for running cells
	declarers map[string]string           // a type's or function's name to the import path of the latest cell to declare it
	replaced  []replacement               // since the last call of Stale
}

// unit is a loaded plugin.
type unit struct {
	*hook.Cell
	program *program
	checked check.Cell
	archive []byte       // for later cells to import
	name    atomic.Value // the cell's name when it was last run
}

// New returns a compiler that uses the kit in a folder. With no folder, it is unavailable.
func New(notebook backend.Notebook, folder string) *Compiler {
	c := &Compiler{Notebook: notebook, folder: folder, homes: map[types.Object]string{}, declarers: map[string]string{}}
	c.setHooks()
	return c
}

// Prepare implements backend.Backend.
func (c *Compiler) Prepare(ctx context.Context, checked *check.Cell, events backend.Events) (run func(), err error) {
	if err := c.awaitKit(ctx); err != nil {
		return nil, err
	}
	k := c.kit
	p, err := c.translate(checked)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256([]byte(k.ID + "\x00" + checked.Text + "\x00" + p.source))
	path := fmt.Sprintf("%s%x", box.CellPath, hash[:12])
	u := c.unit(path)
	if u != nil {
		u.name.Store(checked.Name)
		checked.Repeat(&u.checked)
	} else if u, err = c.load(ctx, k, path, p, checked); err != nil {
		return nil, err
	}
	c.proxies.Store(new(c.Library.Proxies()))
	c.noteDeclared(u, path)
	return c.bind(u, events)
}

func (c *Compiler) unit(path string) *unit {
	u, _ := c.units.Load(path)
	found, _ := u.(*unit)
	return found
}

func (c *Compiler) load(ctx context.Context, k *kit.Kit, path string, p *program, checked *check.Cell) (*unit, error) {
	b := build{kit: k, path: path, source: strings.ReplaceAll(p.source, fileMark, "/"+path), imports: map[string][]byte{}}
	c.collect(b.imports, p)
	u := &unit{program: p, checked: *checked}
	err := b.run(ctx, func(dir string) (err error) {
		hook.Loaded = nil
		if _, err := plugin.Open(filepath.Join(dir, pluginFile)); err != nil {
			return Unavailable(err.Error())
		}
		u.Cell = hook.Loaded
		u.archive, err = os.ReadFile(filepath.Join(dir, archiveFile))
		return err
	})
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		if now, err := kit.Open(k.Dir); err != nil || now.ID != k.ID {
			return nil, Unavailable("the kernel has been installed again since it started: restart it")
		}
		fault.Place = cell.PlaceIn(checked.Name, checked.Text, fault.Place.Line, 0)
	}
	if err != nil {
		return nil, err
	}
	for i, t := range p.types {
		c.Library.Adopt(t, reflect.TypeOf(u.Types[i]).Elem())
	}
	for _, obj := range p.exports {
		c.homes[obj] = path
	}
	u.name.Store(checked.Name)
	c.units.Store(path, u)
	return u, nil
}

// collect adds the archives of the earlier cells that p imports, and of those that they import.
func (c *Compiler) collect(archives map[string][]byte, p *program) {
	for _, path := range p.imports {
		if u := c.unit(path); u != nil && archives[path] == nil {
			archives[path] = u.archive
			c.collect(archives, u.program)
		}
	}
}

// bind connects a plugin to the notebook's variables, and returns the function that runs its statements.
func (c *Compiler) bind(u *unit, events backend.Events) (run func(), err error) {
	definers := make([]func(), len(u.Variables))
	for i, v := range u.program.variables {
		slot, pointer, err := c.slot(v.name, v.typ, reflect.TypeOf(u.Variables[i].Zero).Elem())
		if err != nil {
			return nil, err
		}
		slot.Captured = slot.Captured || v.captured
		*u.Variables[i].Slot = unsafe.Pointer(pointer.UnsafeAddr())
		definers[i] = c.Variables.Definer(v.name, slot)
	}
	for i, fn := range u.program.funcs {
		value := reflect.ValueOf(u.Funcs[i])
		slot, _, err := c.slot(fn.Name(), fn.Type(), value.Type())
		if err != nil {
			return nil, err
		}
		slot.Set(value)
	}
	define := func(i int) {
		definers[i]()
		events.Define(u.program.variables[i].name, u.program.variables[i].typ)
	}
	return func() { u.Run(hook.Events{Define: define, Result: events.Result}) }, nil
}

func (c *Compiler) slot(name string, t types.Type, storage reflect.Type) (*backend.Slot, reflect.Value, error) {
	slot := c.Variables.Slot(name, t, storage)
	pointer, ok := slot.View(storage)
	if !ok {
		return nil, pointer, fmt.Errorf("compiled and interpreted cells cannot share %s, of type %s: declare a type for each interface and map key in it, in a cell with %%compile",
			name, types.TypeString(t, check.Qualifier))
	}
	return slot, pointer, nil
}
