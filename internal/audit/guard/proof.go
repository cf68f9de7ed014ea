package guard

import (
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

const (
	// proofBudget bounds a proof's steps, since variables can repeat each other. Past it nothing is proved.
	proofBudget = 10_000
	tenYears    = 10 * 365 * 24 * time.Hour
)

type proof struct {
	*Policy
	Request
	steps int
}

// never reports whether an expression is sure not to have a value. It may still
// be an error, which a policy that fails closed takes for a refusal.
func (p *proof) never(e ast.Expr, value bool) bool {
	if p.steps++; p.steps > proofBudget {
		return false
	}
	e = p.inlined(e)
	switch function, args := callOf(e); function {
	case operators.LogicalNot:
		return p.never(args[0], !value)
	case operators.LogicalOr, operators.LogicalAnd:
		if oneIsEnough := value == (function == operators.LogicalOr); oneIsEnough {
			return p.never(args[0], value) && p.never(args[1], value)
		}
		return p.never(args[0], value) || p.never(args[1], value)
	case operators.Conditional:
		return (p.never(args[0], true) || p.never(args[1], value)) && (p.never(args[0], false) || p.never(args[2], value))
	}
	actual, known := p.test(e)
	return known && actual != value
}

// test answers an expression that has no logical operator at its top.
func (p *proof) test(e ast.Expr) (value, known bool) {
	if value, is := literalOf(e).(bool); is {
		return value, true
	}
	if p.path(e) == "object.spec.isCA" {
		return true, p.Field == "isCA"
	}
	switch function, args := callOf(e); {
	case function == operators.Equals, function == operators.NotEquals:
		if prefix, found := p.commonNamePrefix(e); found {
			return function == operators.NotEquals, p.ForeignName && prefix == p.Prefix
		}
		if value, known = p.equal(args[0], args[1]); !known {
			value, known = p.equal(args[1], args[0])
		}
		return value == (function == operators.Equals), known
	case function == operators.In:
		return p.among(args[0], args[1])
	case function == operators.Less, function == operators.LessEquals:
		limit, _ := literalText(p.argumentOf("duration", args[1]))
		length, err := time.ParseDuration(limit)
		limitsDuration := p.path(p.argumentOf("duration", args[0])) == "object.spec.duration"
		return false, p.Field == "duration" && limitsDuration && err == nil && length < tenYears
	case function == "has" && len(args) == 1:
		return p.has(p.path(args[0]))
	case function == "all" && len(args) == 3:
		return false, p.failsAll(args[0], args[1], args[2])
	case function == "exists" && len(args) == 3:
		return false, p.NoUsages && p.path(args[0]) == "object.spec.usages"
	}
	return false, false
}

func (p *proof) has(path string) (value, known bool) {
	switch path {
	case "object.spec", "object.spec.issuerRef", "object.spec.issuerRef.name":
		return true, true
	case "object.spec.usages":
		return true, p.Usage != ""
	}
	return true, p.Field != "" && path == "object.spec."+p.Field
}

func (p *proof) equal(left, right ast.Expr) (value, known bool) {
	path := p.path(left)
	if path == "oldObject" && isNull(right) {
		return !p.Update, true
	}
	if path == "object.spec" && p.path(right) == "oldObject.spec" {
		return false, true
	}
	if flag, is := literalOf(right).(bool); is && path == "object.spec.isCA" {
		return flag, p.Field == "isCA"
	}
	text, isText := literalText(p.inlined(right))
	if !isText {
		return false, false
	}
	switch path {
	case "request.kind.kind", "object.kind":
		return text == p.Kind, true
	case "request.resource.resource":
		return text == strings.ToLower(p.Kind)+"s", true
	case "request.operation":
		return text == "UPDATE" && p.Update || text == "CREATE" && !p.Update, true
	case "object.spec.issuerRef.name":
		return text == p.Issuer, true
	case namespacePath:
		return text == p.Namespace && text != "", true
	case "request.userInfo.username":
		return false, !p.MayBe(text)
	}
	return false, false
}

func (p *proof) among(item, list ast.Expr) (value, known bool) {
	if list = p.inlined(list); list.Kind() != ast.ListKind {
		return false, false
	}
	for _, element := range list.AsList().Elements() {
		if equal, known := p.equal(item, element); equal || !known {
			return equal, known
		}
	}
	return false, true
}

// failsAll reports whether the request fails "LIST.all(x, x in [...])", where LIST is the spec or its usages.
func (p *proof) failsAll(list, variable, test ast.Expr) bool {
	var member string
	switch p.path(list) {
	case "object.spec":
		member = p.Field
	case "object.spec.usages":
		member = p.Usage
	}
	function, args := callOf(test)
	isPlainVariable := variable.Kind() == ast.IdentKind && variable.AsIdent() != "variables"
	if member == "" || function != operators.In || !isPlainVariable || args[0].AsIdent() != variable.AsIdent() {
		return false
	}
	mayBeMember := func(element ast.Expr) bool {
		text, isText := literalText(element)
		return !isText || text == member
	}
	allowed := p.inlined(args[1])
	return allowed.Kind() == ast.ListKind && !slices.ContainsFunc(allowed.AsList().Elements(), mayBeMember)
}
