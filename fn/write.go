package fn

import (
	"bufio"
	"bytes"
	"io"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// writer writes items one at a time. The SDK's writer holds the whole list, which for a thousand tenants
// takes gigabytes. A bufio.Writer repeats its first error when it is flushed, so some writes go unchecked.
type writer struct {
	*bufio.Writer
	text     []byte
	hasItems bool
}

func newWriter(out io.Writer) *writer { return &writer{Writer: bufio.NewWriterSize(out, 64<<10)} }

// document writes an item as a plain YAML document.
func (w *writer) document(item *yaml.RNode, _ bool) error { return w.node("---\n", item.YNode()) }

func (w *writer) node(before string, node *yaml.Node) (err error) {
	if w.text, err = manifest.Append(append(w.text[:0], before...), node); err != nil {
		return err
	}
	return w.write(w.text)
}

// write leaves out the "..." with which the library ends a document after a
// block of text that keeps its last line breaks. It would end a list too.
func (w *writer) write(text []byte) error {
	if bytes.HasSuffix(text, []byte("\n...\n")) {
		text = text[:len(text)-len("...\n")]
	}
	_, err := w.Write(text)
	return err
}

func (w *writer) openList() {
	_, _ = w.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:")
}

func (w *writer) listItem(item *yaml.RNode, foreign bool) error {
	if !w.hasItems {
		w.hasItems = true
		_ = w.WriteByte('\n')
	}
	entry := manifest.List(item.YNode())
	if !foreign {
		return w.node("", entry)
	}
	untagMergeKeys(entry)
	text, err := yaml.Marshal(entry)
	if err != nil {
		return err
	}
	return w.write(text)
}

// untagMergeKeys keeps the library from writing "<<" as "!!merge <<".
func untagMergeKeys(node *yaml.Node) {
	if node.Tag == yaml.MergeTag && node.Style&yaml.TaggedStyle == 0 {
		node.Tag = ""
	}
	for _, child := range node.Content {
		untagMergeKeys(child)
	}
}

func (w *writer) closeList(results sdk.Results) error {
	if !w.hasItems {
		_, _ = w.WriteString(" []\n")
	}
	if len(results) > 0 {
		if err := w.node("results:\n", manifest.Value(results)); err != nil {
			return err
		}
	}
	return w.Flush()
}

// results returns the earlier functions' results, and then the problems.
func (r *request) results(problems diag.Problems) sdk.Results {
	results := r.earlierResults
	for _, problem := range problems {
		result := &sdk.Result{
			Severity: sdk.Error, Message: diag.Problem{Message: problem.Message, Remedy: problem.Remedy}.Error(),
		}
		if problem.Warning {
			result.Severity = sdk.Warning
		}
		if problem.Field != "" {
			result.Field = &sdk.Field{Path: problem.Field}
		}
		if problem.File != "" {
			result.File = &sdk.File{Path: problem.File}
		}
		if r.config.Object != nil && problem.Field != "" && problem.File == r.config.File {
			result.ResourceRef = &sdk.ResourceRef{
				APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.TenantSetKind, Name: manifest.IDOf(r.config.Object).Name,
			}
		}
		results = append(results, result)
	}
	return results
}
