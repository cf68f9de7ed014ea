package guard

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

const namespacePath = "request.namespace"

// callOf returns a call's function and its arguments, a method's receiver first.
func callOf(e ast.Expr) (function string, args []ast.Expr) {
	if e == nil || e.Kind() != ast.CallKind {
		return "", nil
	}
	call := e.AsCall()
	if call.IsMemberFunction() {
		args = append(args, call.Target())
	}
	return call.FunctionName(), append(args, call.Args()...)
}

func literalOf(e ast.Expr) any {
	if e == nil || e.Kind() != ast.LiteralKind {
		return nil
	}
	return e.AsLiteral().Value()
}

func literalText(e ast.Expr) (string, bool) {
	text, is := literalOf(e).(string)
	return text, is
}

func isNull(e ast.Expr) bool { return e.Kind() == ast.LiteralKind && e.AsLiteral() == types.NullValue }

// inlined replaces a variable by its expression.
func (p *Policy) inlined(e ast.Expr) ast.Expr {
	for range len(p.variables) {
		if e == nil || e.Kind() != ast.SelectKind || e.AsSelect().Operand().AsIdent() != "variables" ||
			p.variables[e.AsSelect().FieldName()] == nil {
			break
		}
		e = p.variables[e.AsSelect().FieldName()]
	}
	return e
}

// argumentOf returns the one argument of a call of that function, or nil.
func (p *Policy) argumentOf(function string, e ast.Expr) ast.Expr {
	if name, args := callOf(p.inlined(e)); name == function && len(args) == 1 {
		return args[0]
	}
	return nil
}

// path spells a chain of fields, such as "object.spec.commonName", and is empty for any other expression.
func (p *Policy) path(e ast.Expr) string {
	const longest = 16
	path, unwrapped := "", false
	for range longest {
		e = p.inlined(e)
		switch function, args := callOf(e); {
		case e == nil:
			return ""
		case e.Kind() == ast.IdentKind:
			if path = e.AsIdent() + path; path == "object.metadata.namespace" || path == "namespaceObject.metadata.name" {
				return namespacePath
			}
			return path
		case e.Kind() == ast.SelectKind:
			e, path = e.AsSelect().Operand(), "."+e.AsSelect().FieldName()+path
		case function == "dyn" && len(args) == 1:
			e = args[0]
		case function == "orValue" && len(args) == 2 && isEmpty(args[1]):
			e, unwrapped = args[0], true
		case function == operators.OptSelect && unwrapped:
			field, _ := literalText(args[1])
			e, path = args[0], "."+field+path
		default:
			return ""
		}
	}
	return ""
}

// isEmpty reports a default that cannot pass for a field's value.
func isEmpty(e ast.Expr) bool {
	value := literalOf(e)
	return value == "" || value == "0s" || value == false || e.Kind() == ast.ListKind && e.AsList().Size() == 0
}

// commonNamePrefix recognises a comparison of commonName with the namespace, and returns the text before the namespace.
func (p *Policy) commonNamePrefix(e ast.Expr) (prefix string, found bool) {
	function, args := callOf(e)
	if function != operators.Equals && function != operators.NotEquals {
		return "", false
	}
	for i, name := range args {
		if p.path(name) != "object.spec.commonName" {
			continue
		}
		other := p.inlined(args[1-i])
		if sum, parts := callOf(other); sum == operators.Add && p.path(parts[1]) == namespacePath {
			return literalText(p.inlined(parts[0]))
		}
		return "", p.path(other) == namespacePath
	}
	return "", false
}
