package fleet

import (
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/placeholder"
)

// Allowed is a namespace's `allow`, with its placeholders filled. No entry has a space in it.
type Allowed struct {
	Hosts, ServiceTypes []string
	// Capabilities is empty unless guardrails are enforced, since they then stand in for Pod Security.
	Capabilities []string
	// These are nil where any is allowed.
	Registries, StorageClasses, PriorityClasses []string
}

var (
	hostPattern = format{isHostPattern, "a host, or a pattern for hosts",
		"write it in lower case like api.example.com, *.fraud.example.com or *-fraud.example.com"}
	registryPath = format{isRegistryPath, "a registry, or a registry and a path",
		"write it like registry.example.com/ml or docker.io/library, with no scheme, tag or trailing slash"}
	imageRepository = format{isImageRepository, "an image's name without its tag",
		"write it like registry.example.com/istio/proxyv2"}
)

func isHostPattern(text string) bool {
	if strings.HasPrefix(text, "*.") || strings.HasPrefix(text, "*-") {
		text = text[2:]
	}
	return objectName.isValid(text) && strings.Contains(text, ".")
}

// isRegistryPath wants the registry spelt out, since images are compared in their full form.
func isRegistryPath(text string) bool { return isImageRepository(text + "/path/image") }

func isImageRepository(text string) bool {
	named, err := reference.ParseNamed(text)
	return err == nil && reference.IsNameOnly(named)
}

// allowList is one of the lists of `allow` that hold free text.
type allowList struct {
	field    string
	format   format
	written  func(*settings) []string
	resolved func(*Allowed) *[]string
}

func allowLists() []allowList {
	return []allowList{
		{
			"hosts", hostPattern,
			func(s *settings) []string { return s.Allow.Hosts }, func(a *Allowed) *[]string { return &a.Hosts },
		},
		{
			"registries", registryPath,
			func(s *settings) []string { return s.Allow.Registries }, func(a *Allowed) *[]string { return &a.Registries },
		},
		{
			"storageClasses", objectName,
			func(s *settings) []string { return s.Allow.StorageClasses },
			func(a *Allowed) *[]string { return &a.StorageClasses },
		},
		{
			"priorityClasses", objectName,
			func(s *settings) []string { return s.Allow.PriorityClasses },
			func(a *Allowed) *[]string { return &a.PriorityClasses },
		},
	}
}

// resolveGuardrails works out what each namespace is allowed.
func (r *resolver) resolveGuardrails() {
	r.checkRouteWriters()
	guardrails := r.fleet.Spec.Guardrails
	if guardrails == nil {
		return
	}
	at := diag.Spec("guardrails", "istioImages")
	for i, image := range guardrails.IstioImages {
		r.check(imageRepository, at.Index(i), image)
	}
	if guardrails.IstioImages != nil && !r.fleet.Mesh().Sidecars {
		r.WarnUnused(at, "remove it, or set mesh.mode: Sidecar", "has no effect without sidecars")
	}
	for namespace := range r.fleet.Namespaces() {
		for _, list := range allowLists() {
			*list.resolved(&namespace.Allow) = r.fillAllowList(namespace, list)
		}
		namespace.Allow.ServiceTypes = []string{string(corev1.ServiceTypeClusterIP)}
		if types, _ := nearestList(namespace.Layers, serviceTypesOf); types != nil {
			namespace.Allow.ServiceTypes = types
		}
		r.resolveCapabilities(namespace)
	}
	r.checkHostsHaveOneOwner()
}

func serviceTypesOf(s *settings) []string {
	if s.Allow.ServiceTypes == nil {
		return nil
	}
	types := []string{}
	for _, name := range s.Allow.ServiceTypes {
		types = append(types, string(name))
	}
	return types
}

// checkAllow checks a layer's `allow` as written. An entry with a placeholder is judged once it is filled.
func (r *resolver) checkAllow(layer Layer) {
	at, isSet := layer.At.Child("allow"), layer.Settings.Allow.ServiceTypes != nil
	isSet = isSet || layer.Settings.Allow.Capabilities != nil
	for _, list := range allowLists() {
		entries := list.written(layer.Settings)
		isSet = isSet || entries != nil
		if len(entries) > maxEntries {
			r.Fail(at.Child(list.field), "list fewer, since each request is compared with all of them",
				"has %d entries, and the limit is %d", len(entries), maxEntries)
		}
		for i, entry := range entries {
			if !placeholder.In(entry) {
				r.check(list.format, at.Child(list.field).Index(i), entry)
			} else if err := placeholder.Check(entry); err != nil {
				r.Add(placeholder.ProblemAt(at.Child(list.field).Index(i), err))
			}
		}
	}
	if isSet && r.fleet.Spec.Guardrails == nil {
		r.WarnUnused(at, "set spec.guardrails: {mode: Enforce}", "has no effect without guardrails")
	}
}

func (r *resolver) fillAllowList(namespace *ResolvedNamespace, list allowList) []string {
	written, layerAt := nearestList(namespace.Layers, list.written)
	filled := slices.Clone(written)
	for i, entry := range written {
		if !placeholder.In(entry) {
			continue
		}
		at := layerAt.Child("allow", list.field).Index(i)
		value, err := namespace.Tenant.Placeholders(namespace.Name).Fill(entry)
		if err != nil {
			r.Add(placeholder.ProblemAt(at, err))
			continue
		}
		r.check(list.format, at, value)
		filled[i] = value
	}
	return filled
}

// checkHostsHaveOneOwner looks each host up under every pattern that would cover it, so that it compares no pairs.
func (r *resolver) checkHostsHaveOneOwner() {
	owners := map[string]*ResolvedTenant{}
	r.fleet.hostOwners = owners
	for namespace := range r.fleet.Namespaces() {
		for _, host := range namespace.Allow.Hosts {
			if owners[host] == nil && isHostPattern(host) {
				owners[host] = namespace.Tenant
			}
		}
	}
	for namespace := range r.fleet.Namespaces() {
		for i, host := range namespace.Allow.Hosts {
			for _, pattern := range patternsCovering(host) {
				if owner := owners[pattern]; owner != nil && owner != namespace.Tenant {
					_, at := nearestList(namespace.Layers, func(s *settings) []string { return s.Allow.Hosts })
					r.FailOnce(at.Child("allow", "hosts").Index(i),
						"give each tenant hosts of its own, as *.$(tenantset.tenant).example.com does",
						"tenant %s's host %s overlaps tenant %s's %s", namespace.Tenant.Name, host, owner.Name, pattern)
				}
			}
		}
	}
}

func patternsCovering(host string) []string {
	patterns := []string{host}
	for i := range host {
		if host[i] == '.' || host[i] == '-' {
			patterns = append(patterns, "*"+host[i:])
		}
	}
	return patterns
}
