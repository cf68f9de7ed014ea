package diag

import (
	"strconv"
	"strings"
)

// Path is the way to a field of the input, such as spec.tenants[2].name. It never changes, and nil is the document.
//
// It stands in for apimachinery's field.Path, whose steps can be read back only by parsing its text.
type Path struct {
	parent *Path
	step   Step
	// elsewhere is set where the field is not written at this path of the TenantSet.
	elsewhere *place
}

// Step is a key of a mapping, or an index of a list.
type Step struct {
	Key    string
	Index  int
	InList bool
}

// NewPath returns the path of a field from the top of a document.
func NewPath(key string, more ...string) *Path {
	return (&Path{step: Step{Key: key}}).Child(more...)
}

// Spec returns the path of a field in spec.
func Spec(keys ...string) *Path { return NewPath("spec", keys...) }

// Child returns the path that the keys lead to from p.
func (p *Path) Child(keys ...string) *Path {
	for _, key := range keys {
		p = &Path{parent: p, step: Step{Key: key}}
	}
	return p
}

// Index returns the path of an entry of the list at p.
func (p *Path) Index(index int) *Path {
	return &Path{parent: p, step: Step{Index: index, InList: true}}
}

// Parent returns the path of the mapping or list that holds the field.
func (p *Path) Parent() *Path { return p.parent }

// Last returns the step from the parent.
func (p *Path) Last() Step { return p.step }

// Follow returns the path that one step leads to from p.
func (p *Path) Follow(step Step) *Path { return &Path{parent: p, step: step} }

// Steps returns the steps from the top of the document.
func (p *Path) Steps() []Step {
	if p == nil {
		return nil
	}
	return append(p.parent.Steps(), p.step)
}

// String writes a key that is no plain word in brackets: quota[requests.cpu].
func (p *Path) String() string {
	var text strings.Builder
	for i, step := range p.Steps() {
		switch {
		case step.InList:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || i > 0 && strings.ContainsAny(step.Key, "./[] "):
			text.WriteString("[" + step.Key + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}
