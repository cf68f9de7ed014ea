package fn

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// Hosts still read and write these beside their internal spellings.
const (
	legacyPathAnnotation  = "config.kubernetes.io/path"
	legacyIndexAnnotation = "config.kubernetes.io/index"
)

// request is what a host sent.
type request struct {
	// config has no Object if the host sent no functionConfig.
	config manifest.Document
	// items are as they came, with their comments, styles and aliases.
	items []manifest.Document
	// inPackage says that the items are files, which the host replaces by the output.
	inPackage bool
	// earlierResults are those of the functions before this one.
	earlierResults sdk.Results
}

func readResourceList(in io.Reader) (*request, error) {
	data, err := manifest.ReadObjects(manifest.StdinName, in)
	if err != nil {
		return nil, err
	}
	if data, err = manifest.Normalize(data); err != nil {
		return nil, notAResourceList(err.Error())
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, notAResourceList("is empty")
	}
	if err := input.CheckLimits(manifest.StdinName, data); err != nil {
		return nil, err
	}
	list, err := parseResourceList(data)
	if err != nil {
		return nil, err
	}
	r := &request{earlierResults: list.Results}
	for _, item := range list.Items {
		r.items = append(r.items, documentOf(item.MoveToResourceNode()))
	}
	if config := list.FunctionConfig.MoveToResourceNode(); len(config.Content()) > 0 {
		r.config = documentOf(config)
	}
	if r.inPackage = r.comesFromFiles(); r.inPackage {
		r.placeSubpackages()
		r.placeConfig()
	}
	return r, nil
}

func parseResourceList(text []byte) (*sdk.ResourceList, error) {
	// The SDK reads JSON as YAML, which lacks some of its escapes.
	if json.Valid(text) {
		node, err := manifest.ParseValue(string(text))
		if err == nil {
			text, err = manifest.Append(nil, node)
		}
		if err != nil {
			return nil, err
		}
	}
	list, err := sdk.ParseResourceList(text)
	if err != nil {
		list, err = sdk.ParseResourceList(withoutNullFields(text))
	}
	if err != nil {
		// Our own parser names the cause of bad syntax.
		_, syntax := manifest.Parse(manifest.StdinName, text)
		return nil, cmp.Or(syntax, notAResourceList("is not a ResourceList: "+err.Error()))
	}
	return list, nil
}

// withoutNullFields drops what the SDK refuses, and what Go writes for a list of no items.
func withoutNullFields(text []byte) []byte {
	list, err := manifest.ParseValue(string(text))
	if err != nil || list == nil || list.Kind != yaml.MappingNode {
		return text
	}
	for _, key := range []string{"items", "functionConfig"} {
		if manifest.Get(list, key) == nil {
			manifest.Delete(list, key)
		}
	}
	if shorter, err := manifest.Append(nil, list); err == nil {
		return shorter
	}
	return text
}

func notAResourceList(message string) error {
	return diag.InFile(manifest.StdinName, 0, "with no command tenantset is a KRM function; "+
		"for a TenantSet, run `tenantset render PATH`, or see `tenantset --help`", "%s", message)
}

func readPluginInput(config, in io.Reader) (*request, error) {
	r := &request{}
	data, err := manifest.ReadAll("", config, input.MaxTenantSetMiB<<20)
	if err != nil {
		return nil, err
	}
	configs, err := manifest.Parse("", data)
	if err != nil {
		return nil, err
	}
	if len(configs) > 0 {
		r.config = configs[0]
	}
	// kustomize has already dropped the comments and expanded the aliases.
	if data, err = manifest.ReadObjects(manifest.StdinName, in); err == nil {
		r.items, err = manifest.Parse("", data)
	}
	return r, err
}

// comesFromFiles tells kpt from kustomize, which never says where in a file the functionConfig lay.
func (r *request) comesFromFiles() bool {
	config := r.config.Object
	if config != nil && cmp.Or(r.config.File, manifest.Annotation(config, kioutil.IndexAnnotation)) != "" {
		return true
	}
	namesFunction := r.functionSpec() != ""
	return slices.ContainsFunc(r.items, func(item manifest.Document) bool {
		return isKptfile(item) || item.File != "" && !namesFunction
	})
}

// functionSpec returns the annotation by which kustomize finds the function.
func (r *request) functionSpec() string {
	if r.config.Object == nil {
		return ""
	}
	return cmp.Or(manifest.Annotation(r.config.Object, "config.kubernetes.io/function"),
		manifest.Annotation(r.config.Object, "config.k8s.io/function"))
}

// inputDocuments returns the TenantSet, and the items that a render may read.
func (r *request) inputDocuments() ([]manifest.Document, error) {
	configured := r.config.Object != nil && input.IsTenantSet(r.config)
	var documents []manifest.Document
	if configured {
		documents = append(documents, r.config)
	}
	setFolders := r.setFolders()
	for _, item := range r.items {
		isOwnTenant := input.IsTenant(item) && (!configured || !r.liesWithAnotherSet(item.File, setFolders))
		// Beside a functionConfig, a TenantSet is its copy or another step's.
		if input.IsTenantSet(item) && !configured || isOwnTenant ||
			manifest.Annotation(item.Object, source.Annotation) != "" {
			documents = append(documents, item)
		}
	}
	documents, err := expanded(documents)
	if i := slices.IndexFunc(documents, input.IsTenantSet); i >= 0 {
		r.config = documents[i]
	}
	return documents, err
}

func expanded(documents []manifest.Document) ([]manifest.Document, error) {
	copies := make([]manifest.Document, len(documents))
	for i, document := range documents {
		node, err := manifest.Expand(document.File, document.Object.YNode())
		if err != nil {
			return nil, err
		}
		copies[i] = manifest.Document{Object: yaml.NewRNode(node), File: document.File}
	}
	return copies, nil
}
