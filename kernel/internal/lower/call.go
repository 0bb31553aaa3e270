package lower

import (
	"errors"
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) call(e *ast.CallExpr) ast.Expr {
	callee := typeutil.Callee(l.info, e)
	switch tv := l.info.Types[e.Fun]; {
	case tv.IsType():
		return l.conversion(e.Args[0], tv.Type)
	case tv.IsBuiltin():
		return l.builtin(callee.Name(), e)
	case qualified(callee) == "errors.As" && len(e.Args) == 2 && check.Deref(l.info.TypeOf(e.Args[1])) != l.info.TypeOf(e.Args[1]):
		return l.errorsAs(e)
	}
	return l.invoke(e, func(fn ast.Expr, _ reflect.Type) ast.Expr { return fn })
}

// invoke lowers the call of a function or method. What is called is wrap's version of it.
func (l *lowerer) invoke(e *ast.CallExpr, wrap func(fn ast.Expr, t reflect.Type) ast.Expr) ast.Expr {
	callee, sig := typeutil.Callee(l.info, e), l.info.TypeOf(e.Fun).Underlying().(*types.Signature)
	fn, receiver := l.callee(e.Fun)
	l.formatting(fn, callee)
	if len(e.Args) == 1 {
		if tuple, ok := l.info.TypeOf(e.Args[0]).(*types.Tuple); ok {
			return call(wrap(l.spreading(l.bound(fn, receiver, sig), sig, tuple, callee)), l.expr(e.Args[0]))
		}
	}
	out := call(wrap(fn.x, l.mirror(fn.typ)))
	if receiver != nil {
		out.Args = append(out.Args, receiver.x)
	}
	for i, given := range e.Args {
		if arg, param := l.operand(given), parameter(sig, i, e.Ellipsis.IsValid()); arg.isNil() {
			out.Args = append(out.Args, l.zero(param))
		} else {
			out.Args = append(out.Args, l.shielded(callee, l.through(arg, param, l.passing(callee, arg.typ, param)), param))
		}
	}
	out.Ellipsis = e.Ellipsis
	if sig.Variadic() && len(e.Args) < sig.Params().Len() {
		out.Args, out.Ellipsis = append(out.Args, l.zero(parameter(sig, len(e.Args), true))), e.Rparen
	}
	return out
}

func (l *lowerer) callee(e ast.Expr) (fn, receiver *operand) {
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if selection := l.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
			return l.method(selector)
		}
	}
	plain := l.operand(e)
	return &plain, nil
}

// parameter returns the type that argument i must have.
func parameter(sig *types.Signature, i int, spread bool) types.Type {
	last := sig.Params().Len() - 1
	if t := sig.Params().At(min(i, last)).Type(); !sig.Variadic() || i < last || spread {
		return t
	}
	return sig.Params().At(last).Type().(*types.Slice).Elem()
}

// spreading adapts fn to take the results of another call, as in f(g()).
func (l *lowerer) spreading(fn ast.Expr, sig *types.Signature, tuple *types.Tuple, callee types.Object) (ast.Expr, reflect.Type) {
	conversions := make([]conversion, tuple.Len())
	for i := range conversions {
		conversions[i] = l.passing(callee, tuple.At(i).Type(), parameter(sig, i, false))
	}
	adapted := reflect.FuncOf(l.mirrorTuple(tuple), l.mirrorTuple(sig.Results()), false)
	return l.apply(fn, l.mirror(sig), adapted, func(fn reflect.Value) reflect.Value {
		return reflect.MakeFunc(adapted, func(args []reflect.Value) []reflect.Value {
			for i, convert := range conversions {
				if convert != nil {
					args[i] = convert(args[i])
				}
			}
			return fn.Call(args)
		})
	}), adapted
}

// qualified returns the path and name of a compiled function, method or field, or "".
func qualified(obj types.Object) string {
	if obj == nil || obj.Pkg() == nil || check.InNotebook(obj) {
		return ""
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

// takesBoxes matches the compiled functions that print, encode or keep an any. The rest, such as
// sort.Slice and json.Unmarshal, look inside it by reflection, and must be given the bare value.
var takesBoxes = regexp.MustCompile(`^(fmt\.(\w?[Pp]rint|Append|Errorf)|(log|log/slog|container/\w+|context|sync|sync/atomic)\.|encoding/json\.(Marshal|Encode))`)

func (l *lowerer) passing(callee types.Object, from, param types.Type) conversion {
	if name := qualified(callee); name != "" && l.mirror(param) == anyMirror && !takesBoxes.MatchString(name) {
		return unboxed
	}
	return l.converter(from, param)
}

// formatting wraps a function such as fmt.Printf, so that %T and %p see through boxes.
func (l *lowerer) formatting(fn *operand, callee types.Object) {
	mirror, name := l.mirror(fn.typ), qualified(callee)
	format := mirror.NumIn() - 2
	if !takesBoxes.MatchString(name) || !strings.HasSuffix(name, "f") || !mirror.IsVariadic() || format < 0 || mirror.In(format).Kind() != reflect.String {
		return
	}
	fn.x = l.apply(fn.x, mirror, mirror, func(fn reflect.Value) reflect.Value {
		return reflect.MakeFunc(mirror, func(args []reflect.Value) []reflect.Value {
			text, values := box.Reformat(args[format].String(), args[format+1].Interface().([]any))
			return fn.CallSlice(append(args[:format], reflect.ValueOf(text), reflect.ValueOf(values)))
		})
	})
}

// errorsAs lowers errors.As, which cannot tell a cell's types apart by itself.
func (l *lowerer) errorsAs(e *ast.CallExpr) ast.Expr {
	target := l.target(check.Deref(l.info.TypeOf(e.Args[1])))
	return l.native(func(err error, to any) bool {
		found := target.Find(err)
		if found != nil {
			reflect.ValueOf(to).Elem().Set(target.Convert(found))
		}
		return found != nil || target.Type == nil && target.Methods == nil && errors.As(err, to)
	}, l.as(e.Args[0], errorType), l.bare(e.Args[1]))
}

// startsGoroutines matches what calls a cell's function on a goroutine that does not recover from a panic.
var startsGoroutines = regexp.MustCompile(`^(gonum\.org/v1/gonum/(optimize|diff/fd)\.|sync\.Go$|(time|context)\.AfterFunc$|runtime\.)`)

// shielded keeps a panic in the function x from ending the kernel, where user is such a callee or field.
func (l *lowerer) shielded(user types.Object, x ast.Expr, t types.Type) ast.Expr {
	if _, function := t.Underlying().(*types.Signature); !function || !startsGoroutines.MatchString(qualified(user)) {
		return x
	}
	mirror, runtime := l.mirror(t), l.runtime
	return l.apply(x, mirror, mirror, func(fn reflect.Value) reflect.Value {
		if fn.IsNil() {
			return fn
		}
		return reflect.MakeFunc(mirror, func(args []reflect.Value) (results []reflect.Value) {
			runtime.Shield(func() { results = box.Call(fn, args) })
			return results
		})
	})
}
