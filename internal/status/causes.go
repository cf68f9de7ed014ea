package status

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

const doesNotExist = "does not exist"

// causesOf follows an object that is not ready to where the reason is stated. It returns nothing if that is the
// object itself.
func (c *checker) causesOf(object liveObject) []Cause {
	switch kind := kindOf(object.ID); {
	case object.text("metadata", "deletionTimestamp") != "":
		return nil
	case kind == deployments, kind == statefulSets, kind == daemonSets, kind == jobs:
		return c.causesOfWorkload(object)
	case kind == pods:
		return c.causesOfPod(object)
	case kind == claims:
		return c.causesOfClaim(object)
	}
	return c.causesOfCustom(object, nil)
}

// causesOfCustom follows what a custom resource waits for. A CA's issuer and its Certificate can wait for each other,
// so it ends at an object that is already on the way.
func (c *checker) causesOfCustom(object liveObject, way []manifest.ID) []Cause {
	way = append(way, object.ID)
	for _, id := range dependenciesOf(object.ID, manifest.Get(object.node, "spec")) {
		if causes := c.follow(id, way); len(causes) > 0 {
			return causes
		}
	}
	if kindOf(object.ID) == certificates {
		return c.causesOfIssuing(object)
	}
	return nil
}

// follow returns why an object is not there or not ready, or nothing if it is.
func (c *checker) follow(id manifest.ID, way []manifest.ID) []Cause {
	if slices.Contains(way, id) {
		return nil
	}
	object, absent := c.find(id)
	if kindOf(id) == secrets {
		// cert-manager adds its keys to a Secret that may be there already.
		if causes := c.followWriterOf(id, way); len(causes) > 0 && !absent {
			return causes
		} else if absent {
			return append([]Cause{{id.String(), doesNotExist}}, causes...)
		}
	}
	if absent {
		return []Cause{{id.String(), doesNotExist}}
	}
	if object == nil {
		return nil
	}
	if message := c.whyNotReady(*object); message != "" {
		return append([]Cause{object.cause(message)}, c.causesOfCustom(*object, way)...)
	}
	return nil
}

func (c *checker) followWriterOf(secret manifest.ID, way []manifest.ID) []Cause {
	for _, writer := range slices.Concat(c.in(certificates, secret.Namespace), c.in(externalSecrets, secret.Namespace)) {
		if secretMadeBy(writer.ID, manifest.Get(writer.node, "spec")) != secret.Name {
			continue
		}
		if causes := c.follow(writer.ID, way); len(causes) > 0 {
			return causes
		}
	}
	return nil
}

// causesOfIssuing reads a Certificate's last request, which says whether it was denied, and why signing failed.
func (c *checker) causesOfIssuing(certificate liveObject) []Cause {
	requests := slices.DeleteFunc(c.in(certificateRequests, certificate.Namespace), func(request liveObject) bool {
		return !isOwnedBy(request.Object, certificate.UID)
	})
	if len(requests) == 0 {
		return c.lastWarning(certificate)
	}
	switch last := slices.MaxFunc(requests, byAge); {
	case last.is("Ready"):
		return nil
	case last.is("Denied"):
		return []Cause{last.cause("is denied: " + messageOf(last.condition("Denied")))}
	case !last.is("Approved"):
		return []Cause{last.cause("is not approved yet")}
	default:
		return []Cause{last.cause(whyNotTrue(last, "Ready"))}
	}
}

func isOwnedBy(object *live.Object, uid string) bool {
	return slices.ContainsFunc(object.Owners, func(owner metav1.OwnerReference) bool { return string(owner.UID) == uid })
}

// byAge puts the oldest first.
func byAge(a, b liveObject) int {
	return strings.Compare(a.text("metadata", "creationTimestamp"), b.text("metadata", "creationTimestamp"))
}

// lastWarning returns the newest warning among an object's events, if there is one.
func (c *checker) lastWarning(object liveObject) []Cause { return c.lastEvent(object, "type=Warning") }

func (c *checker) lastEvent(object liveObject, fieldSelector string) []Cause {
	about := c.eventsIn(fieldSelector, object.Namespace)[object.UID]
	if about == nil {
		return nil
	}
	return []Cause{object.cause(manifest.Text(about, "message"))}
}

// eventsIn returns the newest event about each object of a namespace, by the object's UID. All tenants' Jobs share
// one namespace, so it is made once.
func (c *checker) eventsIn(fieldSelector, namespace string) map[string]*yaml.Node {
	key := [2]string{fieldSelector, namespace}
	if known, isKnown := c.events.Load(key); isKnown {
		return known.(map[string]*yaml.Node)
	}
	lastSeen := func(event *yaml.Node) string {
		return cmp.Or(manifest.Text(event, "series", "lastObservedTime"), manifest.Text(event, "lastTimestamp"),
			manifest.Text(event, "eventTime"))
	}
	newest := map[string]*yaml.Node{}
	list, _ := c.list(live.Query{GroupKind: events, Fields: fieldSelector})
	for _, event := range parsed(list.In(namespace)) {
		if uid := event.text("involvedObject", "uid"); lastSeen(event.node) >= lastSeen(newest[uid]) {
			newest[uid] = event.node
		}
	}
	c.events.Store(key, newest)
	return newest
}

// whyNoEndpoint returns nothing if a Service has a ready endpoint, or if that cannot be told.
func (c *checker) whyNoEndpoint(id manifest.ID) []Cause {
	if id.Name == "" {
		return nil
	}
	list, known := c.all(endpointSlices)
	isReady := func(endpoint *yaml.Node) bool { return manifest.Text(endpoint, "conditions", "ready") != "false" }
	for _, slice := range list.In(id.Namespace) {
		if slice.Labels["kubernetes.io/service-name"] == id.Name &&
			slices.ContainsFunc(manifest.Items(slice.Node(), "endpoints"), isReady) {
			return nil
		}
	}
	service, absent := c.find(id)
	switch {
	case absent:
		return []Cause{{id.String(), doesNotExist}}
	case !known || service == nil || service.text("spec", "type") == "ExternalName":
		return nil
	}
	selector := metav1.LabelSelector{MatchLabels: manifest.TextMap(service.node, "spec", "selector")}
	backends, known := c.podsOf(id.Namespace, &selector)
	if known && len(backends) == 0 {
		return []Cause{service.cause("selects no pod")}
	}
	return append([]Cause{service.cause("has no ready pod")}, c.causesOfPods(backends)...)
}

func (c *checker) whyNoCABundle(configuration liveObject) []Cause {
	source := configuration.text("metadata", "annotations", "cert-manager.io/inject-ca-from")
	namespace, name, isCertificate := strings.Cut(source, "/")
	if !isCertificate {
		return nil
	}
	certificate := idOf(certificates, namespace, name)
	if found, _ := c.find(certificate); found != nil && c.whyNotReady(*found) == "" {
		return []Cause{found.cause("is ready, and cert-manager's CA injector has not copied its CA")}
	}
	return c.follow(certificate, nil)
}
