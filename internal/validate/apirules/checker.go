package apirules

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
)

// checker gathers what the API server would refuse. Objects are not defaulted, so an empty value that
// the server would fill in is valid.
type checker struct{ diag.Collector }

func collect(check func(*checker)) diag.Problems {
	var c checker
	check(&c)
	return c.Problems
}

// format is one of apimachinery's validators of text, with a remedy in place of its regular expression.
type format struct {
	validate     func(string) []string
	what, remedy string
}

var (
	dnsLabel = format{content.IsDNS1123Label, "a valid name",
		"use 1 to 63 lower-case letters, digits and '-', with a letter or digit at each end"}
	serviceName = format{validation.IsDNS1035Label, "a valid name",
		"use 1 to 63 lower-case letters, digits and '-', beginning with a letter"}
	subdomain = format{content.IsDNS1123Subdomain, "a valid name",
		"use at most 253 lower-case letters, digits, '-' and '.'"}
	pathSegment = format{content.IsPathSegmentName, "a valid name", "leave out '/' and '%'"}
	labelKey    = format{content.IsLabelKey, "a valid key", "write it as name or example.com/name"}
	labelValue  = format{content.IsLabelValue, "a valid label value", "use at most 63 letters, digits, '-', '_' and '.'"}
	dataKey     = format{validation.IsConfigMapKey, "a valid key", "use letters, digits, '-', '_' and '.'"}
	portName    = format{validation.IsValidPortName, "a port's name",
		"use a number without quotes, or at most 15 lower-case letters, digits and '-'"}
	envName    = format{validation.IsRelaxedEnvVarName, "a variable's name", "use printable ASCII without '='"}
	headerName = format{validation.IsHTTPHeaderName, "a header's name", "use letters, digits and '-'"}
	percentage = format{validation.IsValidPercent, "a percentage", "write it like 25%, or a number without quotes"}
)

func (c *checker) text(at *diag.Path, want format, value string) bool {
	valid := len(want.validate(value)) == 0
	if !valid && c.required(at, value != "") {
		c.Fail(at, want.remedy, "%.80q is not %s", value, want.what)
	}
	return valid
}

func (c *checker) textIfGiven(at *diag.Path, want format, value string) {
	if value != "" {
		c.text(at, want, value)
	}
}

func (c *checker) required(at *diag.Path, given bool) bool {
	if !given {
		c.Fail(at, "add it", "is required")
	}
	return given
}

// forbidden reports a field that is given where it may not be.
func (c *checker) forbidden(at *diag.Path, given bool, when string) {
	if given {
		c.Fail(at, "remove it", "may not be set %s", when)
	}
}

// failEach reports what one of apimachinery's validators found. Those were given no path, since theirs is only text.
func (c *checker) failEach(at *diag.Path, remedy string, found field.ErrorList) {
	for _, err := range found {
		c.Fail(at, remedy, "is not valid: %s", cmp.Or(err.Detail, err.ErrorBody()))
	}
}

// oneOf checks a value that has a default.
func oneOf[T ~string](c *checker, at *diag.Path, value T, allowed ...string) {
	if value != "" {
		mustBeOneOf(c, at, &value, allowed...)
	}
}

// mustBeOneOf checks a value that may be nil, but not empty.
func mustBeOneOf[T ~string](c *checker, at *diag.Path, value *T, allowed ...string) {
	if value != nil && !slices.Contains(allowed, string(*value)) {
		c.Fail(at, diag.Suggest(string(*value), allowed, ""), "%.80q is not allowed", *value)
	}
}

func between[T int32 | int64](c *checker, at *diag.Path, value *T, least, most int64) {
	switch {
	case value == nil:
	case int64(*value) < least:
		c.Fail(at, fmt.Sprintf("use %d or more", least), "%d is too small", *value)
	case int64(*value) > most:
		c.Fail(at, fmt.Sprintf("use %d or less", most), "%d is too large", *value)
	}
}

func atLeast[T int32 | int64](c *checker, at *diag.Path, value *T, least int64) {
	between(c, at, value, least, math.MaxInt64)
}

func (c *checker) port(at *diag.Path, port int32) { between(c, at, &port, 1, math.MaxUint16) }

func (c *checker) portOrName(at *diag.Path, port intstr.IntOrString) {
	if port.Type == intstr.String {
		c.text(at, portName, port.StrVal)
	} else {
		c.port(at, port.IntVal)
	}
}

// countOrPercent returns the number in either form.
func (c *checker) countOrPercent(at *diag.Path, value *intstr.IntOrString, mostPercent int) int {
	if value == nil {
		return 0
	}
	number, _ := intstr.GetScaledValueFromIntOrPercent(value, 100, true)
	if value.Type == intstr.Int {
		atLeast(c, at, &value.IntVal, 0)
	} else if c.text(at, percentage, value.StrVal) && number > mostPercent {
		c.Fail(at, "use 100% or less", "%s is too large", value.StrVal)
	}
	return number
}

// seen is the keys of a list's entries so far.
type seen map[string]bool

func (c *checker) unique(at *diag.Path, earlier seen, key string) {
	if earlier[key] {
		c.Fail(at, "keep one of the entries", "%.80q is listed twice", key)
	}
	earlier[key] = true
}

// exactlyOne checks a struct whose pointers are alternatives.
func (c *checker) exactlyOne(at *diag.Path, alternatives any) {
	if all, set := pointersOf(alternatives); len(set) == 0 {
		c.Fail(at, "set one of "+strings.Join(all, ", "), "is incomplete")
	}
	c.atMostOne(at, alternatives)
}

func (c *checker) atMostOne(at *diag.Path, alternatives any) {
	if _, set := pointersOf(alternatives); len(set) > 1 {
		c.Fail(at, "keep one; in a patch, set the other to null", "has both %s and %s", set[0], set[1])
	}
}

func pointersOf(value any) (all, set []string) {
	for member, content := range reflect.ValueOf(value).Fields() {
		if content.Kind() != reflect.Pointer {
			continue
		}
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if all = append(all, name); !content.IsNil() {
			set = append(set, name)
		}
	}
	return all, set
}

// each yields a list's entries with their paths.
func each[T any](at *diag.Path, list []T) iter.Seq2[*diag.Path, *T] {
	return func(yield func(*diag.Path, *T) bool) {
		for i := range list {
			if !yield(at.Index(i), &list[i]) {
				return
			}
		}
	}
}

func sortedKeys[K cmp.Ordered, V any](entries map[K]V) []K { return slices.Sorted(maps.Keys(entries)) }
