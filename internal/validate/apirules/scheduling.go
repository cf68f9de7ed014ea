package apirules

import (
	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
)

// Scheduling checks the tolerations and the affinity below at.
func Scheduling(at *diag.Path, tolerations []corev1.Toleration, affinity *corev1.Affinity) diag.Problems {
	return collect(func(c *checker) { c.scheduling(at, tolerations, affinity) })
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (c *checker) scheduling(at *diag.Path, tolerations []corev1.Toleration, affinity *corev1.Affinity) {
	for at, toleration := range each(at.Child("tolerations"), tolerations) {
		c.toleration(at, toleration)
	}
	if affinity == nil {
		return
	}
	if node := affinity.NodeAffinity; node != nil {
		c.nodeAffinity(at.Child("affinity", "nodeAffinity"), node)
	}
	if pod := affinity.PodAffinity; pod != nil {
		c.podAffinity(at.Child("affinity", "podAffinity"), pod)
	}
	if pod := affinity.PodAntiAffinity; pod != nil {
		c.podAffinity(at.Child("affinity", "podAntiAffinity"), (*corev1.PodAffinity)(pod))
	}
}

func (c *checker) toleration(at *diag.Path, toleration *corev1.Toleration) {
	c.textIfGiven(at.Child("key"), labelKey, toleration.Key)
	oneOf(c, at.Child("operator"), toleration.Operator, "Equal", "Exists")
	oneOf(c, at.Child("effect"), toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
	c.forbidden(at.Child("tolerationSeconds"),
		toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute, "without effect: NoExecute")
	switch toleration.Operator {
	case corev1.TolerationOpExists:
		c.forbidden(at.Child("value"), toleration.Value != "", "with operator: Exists")
	case "", corev1.TolerationOpEqual:
		c.text(at.Child("value"), labelValue, toleration.Value)
		if toleration.Key == "" {
			c.Fail(at.Child("key"), "add it, or set operator: Exists to tolerate every taint", "is required")
		}
	}
}

func (c *checker) nodeAffinity(at *diag.Path, affinity *corev1.NodeAffinity) {
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		terms := at.Child(requiredTerms, "nodeSelectorTerms")
		c.required(terms, len(required.NodeSelectorTerms) > 0)
		for at, term := range each(terms, required.NodeSelectorTerms) {
			c.nodeTerm(at, term, true)
		}
	}
	for at, term := range each(at.Child(preferredTerms), affinity.PreferredDuringSchedulingIgnoredDuringExecution) {
		between(c, at.Child("weight"), &term.Weight, 1, 100)
		c.nodeTerm(at.Child("preference"), &term.Preference, false)
	}
}

// nodeTerm does not use component-helpers' parser, which is the scheduler's and refuses more than the API server.
func (c *checker) nodeTerm(at *diag.Path, term *corev1.NodeSelectorTerm, isRequired bool) {
	for at, match := range each(at.Child("matchExpressions"), term.MatchExpressions) {
		c.text(at.Child("key"), labelKey, match.Key)
		mustBeOneOf(c, at.Child("operator"), &match.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
		c.operands(at.Child("values"), string(match.Operator), match.Values)
		for at, value := range each(at.Child("values"), match.Values) {
			if isRequired {
				c.text(at, labelValue, *value)
			}
		}
	}
	for at, match := range each(at.Child("matchFields"), term.MatchFields) {
		mustBeOneOf(c, at.Child("key"), &match.Key, "metadata.name")
		mustBeOneOf(c, at.Child("operator"), &match.Operator, "In", "NotIn")
		if len(match.Values) != 1 {
			c.Fail(at.Child("values"), "give one node's name", "has %d values", len(match.Values))
		} else {
			c.text(at.Child("values").Index(0), subdomain, match.Values[0])
		}
	}
}

// operands checks the number of values that a selector's operator takes.
func (c *checker) operands(at *diag.Path, operator string, values []string) {
	switch operator {
	case "In", "NotIn":
		c.required(at, len(values) > 0)
	case "Exists", "DoesNotExist":
		c.forbidden(at, len(values) > 0, "with operator: "+operator)
	case "Gt", "Lt":
		if len(values) != 1 {
			c.Fail(at, "give one number, in quotes", "has %d values for operator %s", len(values), operator)
		}
	}
}

func (c *checker) podAffinity(at *diag.Path, affinity *corev1.PodAffinity) {
	for at, term := range each(at.Child(requiredTerms), affinity.RequiredDuringSchedulingIgnoredDuringExecution) {
		c.podTerm(at, term)
	}
	for at, term := range each(at.Child(preferredTerms), affinity.PreferredDuringSchedulingIgnoredDuringExecution) {
		between(c, at.Child("weight"), &term.Weight, 1, 100)
		c.podTerm(at.Child("podAffinityTerm"), &term.PodAffinityTerm)
	}
}

func (c *checker) podTerm(at *diag.Path, term *corev1.PodAffinityTerm) {
	c.text(at.Child("topologyKey"), labelKey, term.TopologyKey)
	c.selector(at.Child("labelSelector"), term.LabelSelector)
	c.selector(at.Child("namespaceSelector"), term.NamespaceSelector)
	for at, name := range each(at.Child("namespaces"), term.Namespaces) {
		c.text(at, dnsLabel, *name)
	}
	matched := c.labelKeys(at.Child("matchLabelKeys"), term.MatchLabelKeys, term.LabelSelector != nil)
	for key := range c.labelKeys(at.Child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector != nil) {
		if matched[key] {
			c.Fail(at.Child("mismatchLabelKeys"), "keep each key in one of them", "has a key of matchLabelKeys")
			return
		}
	}
}

func (c *checker) labelKeys(at *diag.Path, keys []string, hasSelector bool) seen {
	c.forbidden(at, len(keys) > 0 && !hasSelector, "without labelSelector")
	listed := seen{}
	for at, key := range each(at, keys) {
		listed[*key] = c.text(at, labelKey, *key)
	}
	return listed
}

func (c *checker) topologySpread(at *diag.Path, constraints []corev1.TopologySpreadConstraint) {
	keys := seen{}
	for at, spread := range each(at, constraints) {
		atLeast(c, at.Child("maxSkew"), &spread.MaxSkew, 1)
		c.required(at.Child("topologyKey"), spread.TopologyKey != "")
		c.unique(at, keys, spread.TopologyKey+" "+string(spread.WhenUnsatisfiable))
		mustBeOneOf(c, at.Child("whenUnsatisfiable"), &spread.WhenUnsatisfiable, "DoNotSchedule", "ScheduleAnyway")
		atLeast(c, at.Child("minDomains"), spread.MinDomains, 1)
		c.forbidden(at.Child("minDomains"), spread.MinDomains != nil && spread.WhenUnsatisfiable == corev1.ScheduleAnyway,
			"with ScheduleAnyway")
		mustBeOneOf(c, at.Child("nodeAffinityPolicy"), spread.NodeAffinityPolicy, "Honor", "Ignore")
		mustBeOneOf(c, at.Child("nodeTaintsPolicy"), spread.NodeTaintsPolicy, "Honor", "Ignore")
		c.selector(at.Child("labelSelector"), spread.LabelSelector)
		c.labelKeys(at.Child("matchLabelKeys"), spread.MatchLabelKeys, spread.LabelSelector != nil)
	}
}
