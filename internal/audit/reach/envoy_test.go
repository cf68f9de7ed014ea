package reach

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// This file reads Envoy's RBAC configuration by Envoy's own documentation. It uses nothing of the evaluator's.

type config = map[string]any

// envoyRequest is what Envoy knows of a request. Empty means absent.
type envoyRequest struct {
	principal, sourceIP, remoteIP, destinationIP, sni, path string
	port                                                    int
	headers                                                 map[string]string
	claims                                                  map[string][]string
}

func at(value any, path ...string) any {
	for _, key := range path {
		mapping, _ := value.(config)
		value = mapping[key]
	}
	return value
}

func listAt(value any, path ...string) []any {
	list, _ := at(value, path...).([]any)
	return list
}

// passes says whether a filter lets the request through. Shadow rules and LOG decide nothing.
func (r envoyRequest) passes(filter any) bool {
	rules := at(filter, "typedConfig", "rules")
	if rules == nil || at(rules, "action") == "LOG" {
		return true
	}
	policies, _ := at(rules, "policies").(config)
	matched := false
	for _, policy := range policies {
		matched = matched || slices.ContainsFunc(listAt(policy, "permissions"), r.matches) &&
			slices.ContainsFunc(listAt(policy, "principals"), r.matches)
	}
	return matched == (at(rules, "action") != "DENY")
}

// matches takes a Permission or a Principal.
func (r envoyRequest) matches(matcher any) bool {
	for kind, value := range matcher.(config) {
		members := slices.Concat(listAt(value, "rules"), listAt(value, "ids"))
		switch kind {
		case "any":
			return true
		case "andRules", "andIds":
			return !slices.ContainsFunc(members, func(member any) bool { return !r.matches(member) })
		case "orRules", "orIds":
			return slices.ContainsFunc(members, r.matches)
		case "notRule", "notId":
			return !r.matches(value)
		case "authenticated":
			return r.principal != "" && matchesString(at(value, "principalName"), "spiffe://"+r.principal)
		case "directRemoteIp", "remoteIp", "destinationIp":
			address := map[string]string{
				"directRemoteIp": r.sourceIP, "remoteIp": r.remoteIP, "destinationIp": r.destinationIP,
			}[kind]
			return netip.MustParsePrefix(fmt.Sprint(at(value, "addressPrefix"), "/",
				at(value, "prefixLen"))).Contains(netip.MustParseAddr(address))
		case "destinationPort":
			return value == float64(r.port)
		case "requestedServerName":
			return matchesString(value, r.sni)
		case "urlPath":
			return matchesString(at(value, "path"), r.path)
		case "uriTemplate":
			return matchesTemplate(strings.Split(at(value, "typedConfig", "pathTemplate").(string), "/"),
				strings.Split(r.path, "/"))
		case "header":
			return r.matchesHeader(value)
		case "metadata":
			return r.matchesClaim(value)
		}
	}
	panic(fmt.Sprint("unknown matcher ", matcher))
}

func (r envoyRequest) matchesHeader(matcher any) bool {
	value, present := r.headers[strings.ToLower(at(matcher, "name").(string))]
	switch {
	case !present || at(matcher, "presentMatch") == true:
		return present
	case at(matcher, "safeRegexMatch") != nil:
		return matchesString(config{"safeRegex": at(matcher, "safeRegexMatch")}, value)
	}
	return matchesString(at(matcher, "stringMatch"), value)
}

func (r envoyRequest) matchesClaim(matcher any) bool {
	var path []string
	for _, segment := range listAt(matcher, "path") {
		path = append(path, at(segment, "key").(string))
	}
	values := r.claims[strings.TrimPrefix(strings.Join(path, "."), "payload.")]
	return at(matcher, "filter") == "envoy.filters.http.jwt_authn" && matchesValue(at(matcher, "value"), values)
}

// matchesValue takes one value for a string, and several for a list.
func matchesValue(matcher any, values []string) bool {
	if element := at(matcher, "listMatch", "oneOf"); element != nil {
		return len(values) > 1 &&
			slices.ContainsFunc(values, func(value string) bool { return matchesValue(element, []string{value}) })
	}
	if text := at(matcher, "stringMatch"); text != nil {
		return len(values) == 1 && matchesString(text, values[0])
	}
	return slices.ContainsFunc(listAt(matcher, "orMatch", "valueMatchers"), func(alternative any) bool {
		return matchesValue(alternative, values)
	})
}

func matchesString(matcher any, value string) bool {
	fold := func(text string) string { return text }
	if at(matcher, "ignoreCase") == true {
		fold = strings.ToLower
	}
	for kind, test := range map[string]func(string, string) bool{
		"exact": func(a, b string) bool { return a == b }, "prefix": strings.HasPrefix, "suffix": strings.HasSuffix,
	} {
		if text, given := at(matcher, kind).(string); given {
			return test(fold(value), fold(text))
		}
	}
	return regexp.MustCompile("^(?:" + at(matcher, "safeRegex", "regex").(string) + ")$").MatchString(value)
}

func matchesTemplate(template, path []string) bool {
	if len(template) == 0 || len(path) == 0 {
		return len(template) == len(path)
	}
	if template[0] == "**" && matchesTemplate(template, path[1:]) {
		return true
	}
	return (template[0] == path[0] || template[0] == "**" || template[0] == "*" && path[0] != "") &&
		matchesTemplate(template[1:], path[1:])
}
