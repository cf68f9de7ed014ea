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

const bufferBytes = 64 << 10

// streamWriter writes items as plain YAML documents.
type streamWriter struct {
	*bufio.Writer
	text []byte
}

func newStreamWriter(out io.Writer) *streamWriter {
	return &streamWriter{Writer: bufio.NewWriterSize(out, bufferBytes)}
}

func (w *streamWriter) item(item *yaml.RNode, _ bool) error {
	return w.node("---\n", item.YNode())
}

func (w *streamWriter) node(before string, node *yaml.Node) (err error) {
	if w.text, err = manifest.Append(append(w.text[:0], before...), node); err != nil {
		return err
	}
	return w.write(w.text)
}

// write leaves out the "..." with which the library ends a document after a
// block of text that keeps its last line breaks. It would end a list too.
func (w *streamWriter) write(text []byte) error {
	if bytes.HasSuffix(text, []byte("\n...\n")) {
		text = text[:len(text)-len("...\n")]
	}
	_, err := w.Write(text)
	return err
}

// listWriter writes a ResourceList an item at a time. The SDK's writer holds
// the whole list, which for a thousand tenants takes gigabytes.
type listWriter struct {
	stream   *streamWriter
	hasItems bool
}

func newListWriter(out io.Writer) *listWriter {
	w := &listWriter{stream: newStreamWriter(out)}
	// A bufio.Writer repeats its first error when it is flushed.
	_, _ = w.stream.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:")
	return w
}

func (w *listWriter) item(item *yaml.RNode, foreign bool) error {
	if !w.hasItems {
		w.hasItems = true
		_ = w.stream.WriteByte('\n')
	}
	entry := manifest.List(item.YNode())
	if !foreign {
		return w.stream.node("", entry)
	}
	untagMergeKeys(entry)
	text, err := yaml.Marshal(entry)
	if err != nil {
		return err
	}
	return w.stream.write(text)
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

func (w *listWriter) close(results sdk.Results) error {
	if !w.hasItems {
		_, _ = w.stream.WriteString(" []\n")
	}
	if len(results) > 0 {
		if err := w.stream.node("results:\n", manifest.Value(results)); err != nil {
			return err
		}
	}
	return w.stream.Flush()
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
