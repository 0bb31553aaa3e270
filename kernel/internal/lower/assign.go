package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/prefbook/prefbook/kernel/internal/backend"
)

func (l *lowerer) temps(list *[]ast.Stmt, x ast.Expr, n int) []ast.Expr {
	names := make([]ast.Expr, n)
	for i := range names {
		names[i] = l.fresh("t")
	}
	*list = append(*list, &ast.AssignStmt{Lhs: slices.Clone(names), Tok: token.DEFINE, Rhs: []ast.Expr{x}})
	return names
}

// evaluated stores each value of the expressions in a new variable.
func (l *lowerer) evaluated(list *[]ast.Stmt, expressions ...ast.Expr) (values []operand) {
	l.sequence(list, expressions...)
	for _, e := range expressions {
		o := l.operand(e)
		if o.isNil() {
			values = append(values, o)
			continue
		}
		parts := backend.Results(o.typ)
		for i, name := range l.temps(list, o.x, len(parts)) {
			values = append(values, operand{name, parts[i]})
		}
	}
	return values
}

func (l *lowerer) declare(decl *ast.GenDecl) (list []ast.Stmt) {
	if decl.Tok != token.VAR {
		return nil // constants and types live in the type checker alone
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		l.pos = spec.Pos()
		var (
			names []ast.Expr
			zeros []operand
		)
		for _, name := range spec.Names {
			names, zeros = append(names, name), append(zeros, operand{typ: types.Typ[types.UntypedNil]})
		}
		if len(spec.Values) > 0 {
			list = append(list, l.assign(names, spec.Values)...)
		} else {
			list = append(list, l.receive(names, zeros)...)
		}
	}
	return list
}

// assign lowers both = and :=.
func (l *lowerer) assign(targets, sources []ast.Expr) (list []ast.Stmt) {
	l.sequenceAssignment(&list, targets, sources)
	var values []operand
	needsTemps := func(target ast.Expr) bool {
		obj := l.declared(target)
		return l.checks[target] || len(targets) > 1 && (obj != nil || blank(target)) || obj != nil && l.global(obj)
	}
	if len(targets) == len(sources) && !slices.ContainsFunc(targets, needsTemps) && (l.fn != nil || !slices.ContainsFunc(sources, l.acts)) {
		for _, source := range sources {
			values = append(values, l.operand(source))
		}
		return append(list, l.receive(targets, values)...)
	}
	values = l.evaluated(&list, sources...)
	if l.fn == nil {
		list = append(list, l.poll()) // an interrupted statement changes nothing
	}
	for i, target := range slices.Backward(targets) {
		if l.checks[target] {
			list = append(list, l.failOn(values[i]))
		}
	}
	return append(list, l.receive(targets, values)...)
}

// sequenceAssignment always makes the targets' calls ahead, since a target may be lowered twice, or after the sources.
func (l *lowerer) sequenceAssignment(list *[]ast.Stmt, targets, sources []ast.Expr) {
	places := slices.DeleteFunc(slices.Clone(targets), func(target ast.Expr) bool { return !mayFault(target) })
	for _, target := range places {
		if l.acts(target) {
			l.hoist(list, target)
		}
	}
	l.sequence(list, append(places, sources...)...)
}

// update lowers x += y and its like to x = x + y. With no source, y is 1. gomacro's own are wrong for some operators.
func (l *lowerer) update(target ast.Expr, op token.Token, source ast.Expr) (list []ast.Stmt) {
	l.sequenceAssignment(&list, []ast.Expr{target}, nil)
	var y ast.Expr
	if source == nil {
		y = l.rightConstant(op, constant.MakeInt64(1), l.info.TypeOf(target))
	} else {
		l.sequence(&list, target, source)
		y = l.rightOperand(op, source)
	}
	return append(list, set(l.destination(target).x, binary(l.place(target).x, op, y)))
}

// destination is place for the target of an assignment. A local variable needs no care there.
func (l *lowerer) destination(target ast.Expr) place {
	if id, ok := target.(*ast.Ident); ok {
		if v := l.info.ObjectOf(id); !l.global(v) {
			return place{operand: operand{l.local(v), v.Type()}}
		}
	}
	return l.place(target)
}

func (l *lowerer) failOn(o operand) ast.Stmt {
	return do(l.native(backend.FailOn, l.coerce(o, anyType)))
}

// dropErrors fails on the errors among values, and returns the rest.
func (l *lowerer) dropErrors(list *[]ast.Stmt, values []operand) (rest []operand) {
	for _, v := range values {
		if backend.IsError(v.typ) {
			*list = append(*list, l.failOn(v))
		} else {
			rest = append(rest, v)
		}
	}
	return rest
}

func (l *lowerer) acts(e ast.Expr) bool { return backend.Acts(l.info, e) }

// declared returns the variable that target declares, or nil if it is any other place.
func (l *lowerer) declared(target ast.Expr) types.Object {
	if id, ok := target.(*ast.Ident); ok && id.Name != "_" {
		return l.info.Defs[id]
	}
	return nil
}

func blank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// receive puts values in targets, declaring those that are new. A nil value is the zero value.
func (l *lowerer) receive(targets []ast.Expr, values []operand) (list []ast.Stmt) {
	twoPhases := l.recovers && len(targets) > 1 && slices.ContainsFunc(targets[1:], mayFault)
	parallel := &ast.AssignStmt{Tok: token.ASSIGN}
	for i, target := range targets {
		if blank(target) {
			if !values[i].isNil() {
				l.temp(&list, values[i].x)
			}
			continue
		}
		t, obj := l.info.TypeOf(target), l.declared(target)
		x := l.coerce(values[i], t)
		if obj != nil && !l.global(obj) {
			list = append(list, define(l.local(obj), x))
			continue
		}
		if obj != nil {
			name, announce := obj.Name(), l.events.Define
			renew := l.variables.Definer(name, l.slot(name, t))
			list = append(list, do(l.native(func() { renew(); announce(name, t) })))
		}
		if field, ok := target.(*ast.SelectorExpr); ok {
			x = l.shielded(l.info.Uses[field.Sel], x, t)
		}
		if twoPhases {
			l.pinIndices(&list, target)
		}
		p := l.destination(target)
		if p.loose {
			x = l.store(x, t)
		}
		parallel.Lhs, parallel.Rhs = append(parallel.Lhs, p.x), append(parallel.Rhs, x)
	}
	if twoPhases {
		return append(list, l.inOrder(parallel)...)
	}
	if len(parallel.Lhs) > 0 {
		list = append(list, parallel)
	}
	return list
}
