// Package guard proves that a ValidatingAdmissionPolicy refuses a kind of request
// for a certificate. Trying sample requests would miss an exception for one that
// was not tried, so it reasons over the CEL, and takes whatever it does not know
// to be in the requester's favour.
package guard

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Policy is a policy's parsed expressions.
type Policy struct {
	conditions  []condition
	validations []ast.Expr
	variables   map[string]ast.Expr
	// Texts holds every string literal, so that a caller can try the names that the policy mentions.
	Texts []string
	// Prefix is what the policy puts before a namespace to make its common name, if HasPrefix.
	Prefix    string
	HasPrefix bool
}

type condition struct {
	name string
	ast.Expr
}

// Request stands for every request that has these traits, whatever else it holds.
type Request struct {
	// Kind is Certificate or CertificateRequest.
	Kind, Issuer string
	// Namespace is empty for one that the policy does not name.
	Namespace string
	// Update is a change of the spec.
	Update bool
	// ForeignName says that commonName is not Prefix and the namespace.
	ForeignName bool
	// Field is one that the spec has. isCA is then true, and duration is ten years or more.
	Field string
	// Usage is one of the usages, and NoUsages says that there are none.
	Usage    string
	NoUsages bool
	// MayBe reports whether a user could be the one who asks.
	MayBe func(user string) bool
}

// Parse reads a policy's spec. An error says what the policy does, after its name.
func Parse(spec *yaml.Node) (*Policy, error) {
	// Without macros, all and has stay calls, which are easier to recognise than their expansions.
	cel, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil {
		return nil, err
	}
	p := &Policy{variables: map[string]ast.Expr{}}
	for _, list := range [...]string{"matchConditions", "variables", "validations"} {
		for i, item := range manifest.Items(spec, list) {
			tree, problems := cel.Parse(common.NewTextSource(manifest.Text(item, "expression")))
			if len(problems.GetErrors()) > 0 {
				return nil, fmt.Errorf("has no valid CEL in %s[%d], so the API server refuses it", list, i)
			}
			switch name := manifest.Text(item, "name"); list {
			case "matchConditions":
				p.conditions = append(p.conditions, condition{name, tree.Expr()})
			case "variables":
				p.variables[name] = tree.Expr()
			default:
				p.validations = append(p.validations, tree.Expr())
			}
			ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(p.note))
		}
	}
	return p, nil
}

func (p *Policy) note(e ast.Expr) {
	if text, ok := literalText(e); ok {
		p.Texts = append(p.Texts, text)
	}
	if prefix, found := p.commonNamePrefix(e); found && !p.HasPrefix {
		p.Prefix, p.HasPrefix = prefix, true
	}
}

// Refuses reports whether the policy is sure to refuse the request, given that it
// fails closed. If not, skippedBy names a match condition that may let it by.
func (p *Policy) Refuses(request Request) (refuses bool, skippedBy string) {
	proof := &proof{Policy: p, Request: request}
	for _, c := range p.conditions {
		if !proof.never(c.Expr, false) {
			return false, c.name
		}
	}
	return slices.ContainsFunc(p.validations, func(e ast.Expr) bool { return proof.never(e, true) }), ""
}
