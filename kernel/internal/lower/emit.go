package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/xreflect"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/generic"
)

// unit is the work on one cell.
type unit struct {
	*Machine
	cell     *check.Cell
	events   backend.Events
	hidden   *fast.Import           // the values that the program refers to
	recovers bool                   // the cell calls recover
	count    int                    // of generated names
	begun    map[*instance]any      // the instances lowered for this cell, each with the panic that this ended in, if any
	ready    []func()               // what takes effect once the whole cell has been lowered
	harmless map[*ast.CallExpr]bool // the calls of reflect of which only the layout is asked
}

// lowerer lowers a cell, or one instance of a generic function that it needs.
type lowerer struct {
	*unit
	frame
	info         *types.Info
	top          *types.Scope // of the cell in which the code stands
	checks       backend.Checks
	substitution *generic.Substitution // of an instance
	depth        int                   // of instances that need one another
	names        map[types.Object]string
	hoisted      map[ast.Expr]ast.Expr // what has been evaluated ahead, and the variables with the results
	pos          token.Pos             // of the statement in hand; every generated node gets it
}

// frame is the function in hand.
type frame struct {
	fn       *types.Signature // nil at the cell's own level
	deferrer *ast.Ident       // takes its deferred calls, if it has any
	yielding *yielding        // the innermost loop over a function

	start    token.Pos // of its declaration
	body     *ast.BlockStmt
	escaping map[*types.Var]bool // its variables, so far as that has been asked
}

func newFrame(fn *types.Signature, start token.Pos, body *ast.BlockStmt) frame {
	return frame{fn: fn, start: start, body: body, escaping: map[*types.Var]bool{}}
}

func (l *lowerer) ident(name string) *ast.Ident { return &ast.Ident{NamePos: l.pos, Name: name} }

func (l *lowerer) fresh(stem string) *ast.Ident {
	l.count++
	return l.ident(fmt.Sprintf("%s·%d", stem, l.count))
}

// local returns a variable's name, which no other variable has.
func (l *lowerer) local(obj types.Object) *ast.Ident {
	if l.names[obj] == "" {
		l.names[obj] = l.fresh(obj.Name()).Name
	}
	return l.ident(l.names[obj])
}

// typeExpr names a run-time type.
func (l *lowerer) typeExpr(t reflect.Type) ast.Expr {
	if l.typeNames[t] == "" {
		name := fmt.Sprintf("·type%d", len(l.typeNames))
		l.interp.DeclTypeAlias(name, l.interp.Comp.Universe.FromReflectType(t))
		l.typeNames[t] = name
	}
	return l.ident(l.typeNames[t])
}

// value returns an expression for v, which is a variable if v can be set.
func (l *lowerer) value(v reflect.Value) ast.Expr {
	name, comp := l.fresh("V"), l.interp.Comp
	l.hidden.NewBind(&comp.Output, name.Name, fast.VarBind, comp.Universe.FromReflectType(v.Type()))
	l.hidden.Vals = append(l.hidden.Vals, xreflect.MakeValue(v))
	return &ast.SelectorExpr{X: l.ident(hiddenPackage), Sel: name}
}

// constant hides from gomacro that a value is constant, or it would take short cuts such as NaN*0 = 0.
func (l *lowerer) constant(value constant.Value, t types.Type) ast.Expr {
	v := reflect.New(l.mirror(t)).Elem()
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(value))
	case v.Kind() == reflect.String && value.Kind() != constant.String: // T('a') in generic code
		r, _ := constant.Int64Val(value)
		v.SetString(string(rune(r)))
	case v.Kind() == reflect.String:
		v.SetString(constant.StringVal(value))
	case v.CanInt():
		n, exact := constant.Int64Val(constant.ToInt(value))
		if !exact {
			panic(refusal(fmt.Sprintf("the constant %s overflows %s", value, v.Type())))
		}
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(value))
		v.SetUint(n)
	case v.Kind() == reflect.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(value))
		v.SetFloat(float64(x))
	case v.CanFloat():
		x, _ := constant.Float64Val(constant.ToFloat(value))
		v.SetFloat(x)
	default:
		re, _ := constant.Float64Val(constant.Real(value))
		im, _ := constant.Float64Val(constant.Imag(value))
		v.SetComplex(complex(re, im))
	}
	return l.value(v)
}

func (l *lowerer) zero(t types.Type) ast.Expr { return l.value(reflect.Zero(l.mirror(t))) }

// native returns a call of a compiled function.
func (l *lowerer) native(fn any, args ...ast.Expr) *ast.CallExpr {
	return call(l.value(reflect.ValueOf(fn)), args...)
}

// apply returns a call of fn, with x of type from, whose result has type to.
func (l *lowerer) apply(x ast.Expr, from, to reflect.Type, fn func(reflect.Value) reflect.Value) ast.Expr {
	return call(l.helper([]reflect.Type{from}, []reflect.Type{to}, func(args []reflect.Value) []reflect.Value {
		return []reflect.Value{fn(args[0])}
	}), x)
}

func (l *lowerer) helper(in, out []reflect.Type, fn func([]reflect.Value) []reflect.Value) ast.Expr {
	return l.value(reflect.MakeFunc(reflect.FuncOf(in, out, false), fn))
}

func (l *lowerer) poll() ast.Stmt { return do(call(l.ident(pollName))) }

func (l *lowerer) enter() ast.Stmt { return do(call(l.ident(enterName))) }

func (l *lowerer) deref(x ast.Expr) ast.Expr { return &ast.StarExpr{Star: l.pos, X: x} }

func (l *lowerer) unary(op token.Token, x ast.Expr) ast.Expr {
	return &ast.UnaryExpr{OpPos: l.pos, Op: op, X: x}
}

// temp stores x in a new variable, by a statement that it appends to list.
func (l *lowerer) temp(list *[]ast.Stmt, x ast.Expr) ast.Expr {
	name := l.fresh("t")
	*list = append(*list, define(name, x))
	return name
}

func call(fn ast.Expr, args ...ast.Expr) *ast.CallExpr { return &ast.CallExpr{Fun: fn, Args: args} }

func do(x ast.Expr) ast.Stmt { return &ast.ExprStmt{X: x} }

func binary(x ast.Expr, op token.Token, y ast.Expr) ast.Expr {
	return &ast.BinaryExpr{X: x, OpPos: x.Pos(), Op: op, Y: y}
}

func define(name, x ast.Expr) ast.Stmt {
	return &ast.AssignStmt{Lhs: []ast.Expr{name}, Tok: token.DEFINE, Rhs: []ast.Expr{x}}
}

func set(place, x ast.Expr) ast.Stmt {
	return &ast.AssignStmt{Lhs: []ast.Expr{place}, Tok: token.ASSIGN, Rhs: []ast.Expr{x}}
}

func block(list ...ast.Stmt) *ast.BlockStmt { return &ast.BlockStmt{List: list} }

func procedure(body ...ast.Stmt) *ast.FuncLit {
	return &ast.FuncLit{Type: &ast.FuncType{Params: &ast.FieldList{}}, Body: block(body...)}
}
