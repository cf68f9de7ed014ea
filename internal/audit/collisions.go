package audit

import (
	"cmp"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

func (a *auditor) checkCollisions(all secrets) {
	for _, pair := range a.index.Duplicates {
		a.checkDuplicate(pair.First, pair.Second)
	}
	for _, pair := range a.index.Replaced {
		a.checkReplaced(pair.First, pair.Second)
	}
	for _, pair := range a.tenancy.conflicts {
		first, second := labelledTenant(pair.First), labelledTenant(pair.Second)
		a.report(collisionNamespace, pair.Second.At(nil),
			"%s gives its namespace to tenant %s of set %q, and %s (%s) to tenant %s of set %q",
			pair.Second, second.name, second.set, pair.First, location(pair.First), first.name, first.set)
	}
	for _, s := range all.sorted() {
		a.checkWriters(s)
	}
	a.checkKnativeClaims()
	if unplaced := a.index.WithoutNamespace; len(unplaced) > 0 && unplaced[0].Namespace == "default" {
		a.report(collisionNoNamespace, unplaced[0].At(nil),
			"%d objects, such as %s %s, name no namespace and were judged as if in default",
			len(unplaced), unplaced[0].Kind, unplaced[0].Name)
	}
}

func (a *auditor) checkDuplicate(first, second *cluster.Object) {
	if strings.Contains(second.Name, "${") {
		return // The variable may make two names of it.
	}
	one, two := a.origins[first.Source], a.origins[second.Source]
	found, other, doubt := draft{rule: collisionObject, at: second.At(nil)}, location(first), ""
	if one.BuiltBy != "" {
		other += ", as " + one.BuiltBy + " builds it"
	}
	switch {
	case a.mayBeApart(first, second):
		found.warnOnly, doubt = true, "if one cluster gets both, "
	case first.Unplaced && second.Unplaced && first.Namespace == "default" &&
		filepath.Dir(first.File) != filepath.Dir(second.File):
		found.warnOnly, doubt = true, "if both folders are applied to one namespace, "
	}
	// Two sources that overlap are one cause, however many objects they share.
	found.cause = strings.Join([]string{
		collisionObject.ID, cmp.Or(one.BuiltBy, first.File), cmp.Or(two.BuiltBy, second.File),
	}, " ")
	a.record(found, "%s is also defined at %s: %sthe last apply wins, and either source's prune deletes it",
		second, other, doubt)
}

// checkKnativeClaims finds two sets that guard the same pods outside their tenants.
func (a *auditor) checkKnativeClaims() {
	first := map[string]*cluster.Object{}
	for _, policy := range a.index.Of(cluster.AuthorizationPolicies, cluster.NetworkPolicies) {
		if !a.isGuard(policy) {
			continue
		}
		selector := cmp.Or(policy.Get("spec", "selector"), policy.Get("spec", "podSelector"))
		pods := cluster.Pod{Namespace: policy.Namespace, Labels: manifest.TextMap(selector, "matchLabels")}.String()
		if other := first[pods]; other == nil {
			first[pods] = policy
		} else if other.Set() != policy.Set() {
			a.record(draft{rule: collisionKnative, at: other.At(nil), variant: policy.Set()},
				"%s of set %q and %s of set %q (%s) both guard %s",
				other, other.Set(), policy, policy.Set(), location(policy), pods)
		}
	}
}

func (a *auditor) checkReplaced(live, file *cluster.Object) {
	if labelledTenant(live).exists() && live.Set() != file.Set() && file.Set() != "" {
		a.report(collisionObject, file.At(nil),
			"set %q defines %s, which in the cluster (%s) belongs to set %q", file.Set(), file, location(live), live.Set())
	}
	for _, part := range [...]string{"spec", "rules", "subjects", "roleRef", "webhooks"} {
		now, then := live.Get(part), file.Get(part)
		if !cluster.Contains(now, then) || hasMoreRules(now, then) {
			a.report(collisionLive, file.At(then), "%s differs from the cluster's (%s)", file, location(live))
		}
	}
}

func (a *auditor) checkWriters(s *secret) {
	pairs := append(s.sealedConflicts(), s.otherWriters...)
	exclusive := s.isOwnedByExternal() && !isWrittenOnce(s.external)
	if exclusive && s.certificate != nil {
		pairs = append(pairs, cluster.Pair{First: s.certificate, Second: s.external})
	}
	if declared := s.declared; declared != nil && !declared.Live {
		text := declared.Text("data", "tls.crt") + declared.Text("stringData", "tls.crt")
		overwrites := text != "" && !declared.Merged
		isPlaceholder := declared.Set() == "" && declared.Get("data") == nil && declared.Get("stringData") == nil ||
			declared.Annotation("kustomize.toolkit.fluxcd.io/ssa") == "IfNotPresent"
		if exclusive && !isPlaceholder {
			pairs = append(pairs, cluster.Pair{First: s.external, Second: declared})
		} else if s.certificate != nil && overwrites {
			pairs = append(pairs, cluster.Pair{First: s.certificate, Second: declared})
		}
	}
	for _, pair := range pairs {
		a.record(draft{rule: collisionSecret, at: pair.Second.At(nil), warnOnly: a.mayBeApart(pair.First, pair.Second)},
			"%s and %s (%s) both write %s, and each undoes the other", pair.Second, pair.First, location(pair.First), s)
	}
}

// isWrittenOnce reports an ExternalSecret that only gives a Secret its first values, as when it restores a certificate.
func isWrittenOnce(external *cluster.Object) bool {
	interval := external.Text("spec", "refreshInterval")
	return external.Text("spec", "refreshPolicy") == "CreatedOnce" ||
		interval != "" && strings.Trim(interval, "0hms") == ""
}

// hasMoreRules reports a live policy that has rules where the file has none.
func hasMoreRules(live, file *yaml.Node) bool {
	return len(manifest.Items(live, "ingress")) > len(manifest.Items(file, "ingress")) ||
		len(manifest.Items(live, "rules")) > len(manifest.Items(file, "rules"))
}
