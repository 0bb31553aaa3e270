package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// Hash is the SHA-256 of all that a value holds, exported or not, so that a field that is added later cannot be forgotten.
// It refuses what it cannot see into, such as a function.
func Hash(value any) (string, error) {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	if err := hashValue(w, reflect.ValueOf(&value).Elem()); err != nil {
		return "", err
	}
	err := w.Flush()
	return hex.EncodeToString(hash.Sum(nil)), err
}

func hashValue(w *bufio.Writer, v reflect.Value) error {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			_, err := w.WriteString("nil;")
			return err
		}
		fmt.Fprintf(w, "%v:", v.Elem().Type())
		return hashValue(w, v.Elem())
	case reflect.Struct:
		return hashFields(w, v)
	case reflect.Slice, reflect.Array:
		return hashList(w, v)
	case reflect.String:
		_, err := fmt.Fprintf(w, "%d:%s", v.Len(), v.String())
		return err
	}
	if !isScalar(v.Kind()) {
		return fmt.Errorf("a %v cannot be hashed", v.Type())
	}
	_, err := fmt.Fprintf(w, "%#v;", v)
	return err
}

func isScalar(kind reflect.Kind) bool { return reflect.Bool <= kind && kind <= reflect.Float64 }

func hashFields(w *bufio.Writer, v reflect.Value) error {
	for field, value := range v.Fields() {
		if v.Type() == reflect.TypeFor[ids.Index]() && field.Type.Kind() == reflect.Func {
			continue // it only looks the names up
		}
		if err := hashValue(w, value); err != nil {
			return err
		}
	}
	return nil
}

func hashList(w *bufio.Writer, v reflect.Value) error {
	fmt.Fprintf(w, "%d:", v.Len())
	element := v.Type().Elem()
	if v.Kind() == reflect.Slice && isScalar(element.Kind()) {
		_, err := w.Write(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(element.Size())))
		return err
	}
	for k := range v.Len() {
		if err := hashValue(w, v.Index(k)); err != nil {
			return err
		}
	}
	return nil
}

// OpenProgram opens the running executable.
func OpenProgram() (*os.File, error) {
	if runtime.GOOS == "linux" {
		return os.Open("/proc/self/exe") // still this program after a rebuild has replaced its file
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// ProgramHash hashes the running executable. It is the one version that changes with every edit to the code.
var ProgramHash = sync.OnceValues(func() (string, error) {
	f, err := OpenProgram()
	if err != nil {
		return "", fmt.Errorf("cannot read this program's own file: %w", err)
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
})
