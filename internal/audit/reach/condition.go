package reach

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type attributeKind int

// From requestMethod on, an attribute exists in HTTP alone.
const (
	sourceNamespace attributeKind = iota
	sourcePrincipal
	sourceAccount
	sourceTrustDomain
	sourceIP
	remoteIP
	destinationIP
	destinationPort
	serverName
	filterMetadata
	requestMethod
	requestPath
	requestHost
	requestHeader
	tokenPrincipal
	tokenClaim
)

// attribute is one fact about a request. Headers and claims have a name.
type attribute struct {
	kind attributeKind
	name string
}

func (a attribute) needsHTTP() bool { return a.kind >= requestMethod }

func (a attribute) isIdentity() bool { return a.kind <= sourceTrustDomain }

func (a attribute) isToken() bool { return a.kind >= tokenPrincipal }

// isCallerControlled reports what any caller can set as it likes.
func (a attribute) isCallerControlled() bool {
	return a.kind == serverName || a.needsHTTP() && !a.isToken()
}

// condition holds if one of values matches, or there are none, and none of notValues does.
type condition struct {
	attribute
	values, notValues patterns
}

// texts returns all values that the condition names, to match or to except them.
func (c *condition) texts() []string { return slices.Concat(c.values.texts, c.notValues.texts) }

// patterns keeps exact values in a set, since a shared workload's policy may list every tenant.
type patterns struct {
	texts    []string
	exact    map[string]bool
	matchers []func(string) bool
	blocks   []netip.Prefix
}

func (e *Evaluator) newCondition(tested attribute, namespace string, values, notValues []string) (*condition, error) {
	c := &condition{attribute: tested}
	return c, cmp.Or(
		c.values.addAll(tested.kind, e.canonical(tested.kind, namespace, values)),
		c.notValues.addAll(tested.kind, e.canonical(tested.kind, namespace, notValues)))
}

// canonical rewrites values as istiod does before it compiles them.
func (e *Evaluator) canonical(kind attributeKind, namespace string, texts []string) []string {
	domains := append([]string{e.mesh.TrustDomain}, e.mesh.TrustDomainAliases...)
	rewritten := make([]string, 0, len(texts))
	for _, text := range texts {
		domain, rest, _ := strings.Cut(text, "/")
		isAlias := func(own string) bool { return Wildcard(domain, own) }
		switch {
		case kind == requestHost:
			text = strings.ToLower(text)
		case kind == sourceAccount && !strings.Contains(text, "/"):
			text = namespace + "/" + text
		case kind == sourceTrustDomain && slices.Contains(domains, text):
			rewritten = append(rewritten, domains...)
		case kind == sourcePrincipal && strings.Count(text, "/") == 4 && domain != "*" &&
			(e.mesh.AssumeAliases || domain == defaultTrustDomain || slices.ContainsFunc(domains, isAlias)):
			// Every caller here is of the mesh's own domain, so that one form is enough.
			if !strings.HasPrefix(domain, "*") || !Wildcard(domain, e.mesh.TrustDomain) {
				text = e.mesh.TrustDomain + "/" + rest
			}
		}
		rewritten = append(rewritten, text)
	}
	return rewritten
}

func (p *patterns) addAll(kind attributeKind, texts []string) error {
	p.texts = texts
	for _, text := range texts {
		switch {
		case kind == sourceIP || kind == remoteIP || kind == destinationIP:
			block, err := netip.ParsePrefix(text)
			if address, plain := netip.ParseAddr(text); plain == nil {
				block = netip.PrefixFrom(address, address.BitLen())
			} else if err != nil {
				return fmt.Errorf("has the invalid address %q", text)
			}
			p.blocks = append(p.blocks, block)
		case kind == destinationPort:
			port, err := strconv.ParseUint(text, 10, 16)
			if err != nil {
				return fmt.Errorf("has the invalid port %q", text)
			}
			p.addExact(strconv.Itoa(int(port)))
		case kind == sourceAccount || !strings.Contains(text, "*"):
			p.addExact(text)
		default:
			p.matchers = append(p.matchers, newMatcher(kind, text))
		}
	}
	return nil
}

func (p *patterns) addExact(text string) {
	if p.exact == nil {
		p.exact = map[string]bool{}
	}
	p.exact[text] = true
}

func newMatcher(kind attributeKind, text string) func(string) bool {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))
	switch {
	case kind == sourceNamespace:
		return regexp.MustCompile(`/ns/` + strings.ReplaceAll(quoted, `\*`, ".*") + `/`).MatchString
	case kind == sourceTrustDomain:
		return regexp.MustCompile(`^` + strings.Replace(quoted, `\*`, ".*", 1) + `$`).MatchString
	case kind == requestPath && (strings.Contains(text, "{*}") || strings.Contains(text, "{**}")):
		template := strings.NewReplacer(`\{\*\*\}`, `[^*]*`, `\{\*\}`, `[^/*]+`).Replace(quoted)
		return regexp.MustCompile(`^` + template + `$`).MatchString
	case kind == tokenPrincipal:
		return func(value string) bool { return matchesToken(text, value) }
	case kind == requestHeader && text == "*":
		return func(string) bool { return true }
	}
	return func(value string) bool { return Wildcard(text, value) }
}

// Wildcard is Istio's usual match: a star alone, first or last; any other star is literal.
func Wildcard(pattern, value string) bool {
	switch {
	case pattern == "*":
		return value != ""
	case strings.HasPrefix(pattern, "*"):
		return strings.HasSuffix(value, pattern[1:])
	case strings.HasSuffix(pattern, "*"):
		return strings.HasPrefix(value, pattern[:len(pattern)-1])
	}
	return value == pattern
}

// matchesToken matches "issuer/subject". Istio compares the two parts apart, so
// a star stays on its side of the last slash.
func matchesToken(pattern, principal string) bool {
	split := strings.LastIndex(principal, "/")
	issuer, subject := principal[:split], principal[split+1:]
	leading := strings.HasPrefix(pattern, "*")
	switch at := strings.LastIndex(pattern, "/"); {
	case at < 0 && leading:
		return Wildcard(pattern, subject)
	case at < 0:
		return strings.HasSuffix(pattern, "*") && Wildcard(pattern, issuer)
	case leading:
		return Wildcard(pattern[:at], issuer) && pattern[at+1:] == subject
	default:
		return pattern[:at] == issuer && Wildcard(pattern[at+1:], subject)
	}
}

func (c *condition) holds(request *request) Outcome {
	outcome := Allowed
	if len(c.values.texts) > 0 {
		outcome = c.values.match(c.attribute, request)
	}
	if outcome != Denied && len(c.notValues.texts) > 0 {
		outcome = min(outcome, c.notValues.match(c.attribute, request).not())
	}
	return outcome
}

func (p *patterns) match(tested attribute, request *request) Outcome {
	if len(p.blocks) > 0 {
		outcome := Denied
		ip, isPod := request.address(tested.kind)
		for _, block := range p.blocks {
			outcome = max(outcome, inBlock(ip, isPod, block, nil))
		}
		return outcome
	}
	values, known := request.valuesOf(tested)
	if !known {
		return Unknown
	}
	for _, value := range values {
		if p.exact[value] {
			return Allowed
		}
		if tested.kind == sourceNamespace {
			value = request.principal // Istio looks for the namespace anywhere in the identity
		}
		if slices.ContainsFunc(p.matchers, func(matches func(string) bool) bool { return matches(value) }) {
			return Allowed
		}
	}
	return Denied
}
