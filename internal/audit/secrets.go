package audit

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"

	"encoding/json"
	"regexp"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// secret is a Secret as all of its writers will leave it. No message may quote its values.
type secret struct {
	namespace, name string
	// The writers. Any may be nil.
	declared, certificate, external, sealed *cluster.Object
	// otherWriters are further writers of a kind that it has already.
	otherWriters []cluster.Pair
	// values holds the keys that are known. A value is empty where the input does not hold it.
	values map[string]string
	// hasUnlistedKeys marks a Secret whose writer brings keys that the input does not list.
	hasUnlistedKeys bool
}

type secrets map[[2]string]*secret

func (s *secret) String() string { return "Secret " + s.namespace + "/" + s.name }

// source is the object that gives the Secret its content.
func (s *secret) source() *cluster.Object {
	return cmp.Or(s.external, s.sealed, s.declared, s.certificate)
}

func (s *secret) has(key string) bool {
	_, has := s.values[key]
	return has
}

func (all secrets) sorted() []*secret {
	return slices.SortedFunc(maps.Values(all), func(a, b *secret) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
}

func (all secrets) at(namespace, name string) *secret {
	key := [2]string{namespace, name}
	if all[key] == nil {
		all[key] = &secret{namespace: namespace, name: name, values: map[string]string{}}
	}
	return all[key]
}

func (s *secret) writtenBy(slot **cluster.Object, writer *cluster.Object) {
	if *slot != nil && (*slot).ID != writer.ID && !mergeOwnKeys(*slot, writer) {
		s.otherWriters = append(s.otherWriters, cluster.Pair{First: *slot, Second: writer})
	}
	*slot = writer
}

// mergeOwnKeys reports ExternalSecrets that each add keys of their own to a Secret.
func mergeOwnKeys(writers ...*cluster.Object) bool {
	written := map[string]*cluster.Object{}
	for _, writer := range writers {
		if writer.Text("spec", "target", "creationPolicy") != "Merge" || writer.Get("spec", "dataFrom") != nil {
			return false
		}
		keys := manifest.TextMap(writer.Node, "spec", "target", "template", "data")
		for _, entry := range writer.Items("spec", "data") {
			keys[manifest.Text(entry, "secretKey")] = ""
		}
		for key := range keys {
			if written[key] != nil {
				return false
			}
			written[key] = writer
		}
	}
	return true
}

func (s *secret) supply(keys ...string) {
	for _, key := range keys {
		if !s.has(key) {
			s.values[key] = ""
		}
	}
}

func (a *auditor) findSecrets() secrets {
	all := secrets{}
	for _, object := range a.index.Of(cluster.Secrets) {
		s := all.at(object.Namespace, object.Name)
		s.declared = object
		for key, value := range manifest.Fields(object.Node, "data") {
			decoded, err := base64.StdEncoding.DecodeString(manifest.Text(value))
			if s.values[key] = string(decoded); err != nil {
				s.values[key] = "" // encrypted or redacted
			}
		}
		maps.Copy(s.values, manifest.TextMap(object.Node, "stringData"))
	}
	for _, object := range a.index.Of(cluster.Certificates) {
		if name := object.Text("spec", "secretName"); name != "" {
			s := all.at(object.Namespace, name)
			s.writtenBy(&s.certificate, object)
			s.supply("tls.crt", "tls.key", "ca.crt")
		}
	}
	for _, object := range a.index.Of(cluster.ExternalSecrets) {
		s := all.at(object.Namespace, cmp.Or(object.Text("spec", "target", "name"), object.Name))
		s.writtenBy(&s.external, object)
		s.addExternal(object)
	}
	for _, object := range a.index.Of(cluster.SealedSecrets) {
		// The controller ignores a name in the template.
		all.at(object.Namespace, object.Name).addSealed(object)
	}
	return all
}

func (s *secret) addExternal(object *cluster.Object) {
	spec := object.Get("spec")
	template := manifest.Get(spec, "target", "template")
	templated := manifest.TextMap(template, "data")
	for key, text := range templated {
		s.values[key] = cmp.Or(s.values[key], text)
	}
	s.hasUnlistedKeys = manifest.Get(template, "templateFrom") != nil
	if len(templated) == 0 || manifest.Text(template, "mergePolicy") == "Merge" {
		s.hasUnlistedKeys = s.hasUnlistedKeys || manifest.Get(spec, "dataFrom") != nil
		for _, entry := range manifest.Items(spec, "data") {
			s.supply(manifest.Text(entry, "secretKey"))
		}
	}
}

// isOwnedByExternal reports a Secret whose ExternalSecret removes the keys of other writers, as it does by default.
func (s *secret) isOwnedByExternal() bool {
	return s.external != nil && s.external.Text("spec", "target", "creationPolicy") != "Merge"
}

// resolved returns a key's value, with each template action replaced by the
// place that it fetches from, so that equal references give equal values.
func (s *secret) resolved(key string) string {
	if s.values[key] == "" && s.ciphertext(key) != "" {
		return s.origin(key)
	}
	if s.external == nil && s.sealed == nil {
		return s.values[key]
	}
	return templateAction.ReplaceAllStringFunc(s.values[key], func(action string) string {
		colon, action, _ := strings.Cut(action, "{{")
		field := action
		if match := templateField.FindStringSubmatch(action); match != nil {
			field = match[1] + match[2]
		}
		origin, _ := json.Marshal(s.origin(field))
		if colon == "" {
			return strings.Trim(string(origin), `"`)
		}
		return colon + string(origin)
	})
}

func (s *secret) origin(field string) string {
	if text := s.ciphertext(field); text != "" {
		return fetched + "the ciphertext " + text
	} else if s.external == nil {
		return fetched + s.String() + " " + field
	}
	spec := s.external.Get("spec")
	store := manifest.Text(spec, "secretStoreRef", "name")
	if manifest.Text(spec, "secretStoreRef", "kind") != "ClusterSecretStore" {
		store = s.namespace + "/" + store
	}
	for _, entry := range manifest.Items(spec, "data") {
		if manifest.Text(entry, "secretKey") == field {
			remote := manifest.Get(entry, "remoteRef")
			return fetched + store + " " + manifest.Text(remote, "key") + " " + manifest.Text(remote, "property")
		}
	}
	if sources := manifest.Items(spec, "dataFrom"); len(sources) > 0 {
		return fetched + store + " " + manifest.Text(sources[0], "extract", "key") + " " + field
	}
	return fetched + s.String() + " " + field
}

// fetched begins a value that is fetched or unsealed; the rest says from where.
const fetched = "fetched from "

// templateAction is a {{ ... }} of an ExternalSecret or a SealedSecret, which may supply its own quotes.
var (
	templateAction = regexp.MustCompile(`(:\s*)?\{\{.*?\}\}`)
	templateField  = regexp.MustCompile(`\.([\w-]+)|"([\w.-]+)"`)
)
