package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/manifest"
)

// FileName stands where a message would name the file of an object.
const FileName = "<cluster>"

// Dump returns what `kubectl get --all-namespaces -o yaml` prints for those of the kinds that the cluster serves, with
// the values of Secrets. It fails unless every list succeeds. The objects are in a pool, and must not be changed.
func (s *Snapshot) Dump(kinds []schema.GroupKind) ([]manifest.Document, error) {
	lists, errs := make([]*List, len(kinds)), make([]error, len(kinds))
	var reading sync.WaitGroup
	for i, kind := range kinds {
		reading.Go(func() { lists[i], errs[i] = s.List(Query{GroupKind: kind, withValues: true}) })
	}
	reading.Wait()
	var failures []*Error
	for _, err := range errs {
		if failure, failed := errors.AsType[*Error](err); failed {
			failures = append(failures, failure)
		}
	}
	if len(failures) > 0 {
		return nil, Summarize(failures)
	}
	var documents []manifest.Document
	pool := manifest.NewPool()
	for _, list := range lists {
		for _, object := range list.Objects {
			parsed, err := pool.Parse(FileName, object.printed())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", object, err)
			}
			documents = append(documents, parsed...)
		}
	}
	return documents, nil
}

// Join returns a Dump followed by the objects of some files. An object that the files hold as kubectl printed it takes
// the place of the Dump's.
func Join(dump, files []manifest.Document) (joined []manifest.Document) {
	dumped := map[manifest.ID]bool{}
	for _, document := range files {
		if manifest.Text(document.Object.YNode(), "metadata", "uid") != "" {
			dumped[manifest.IDOf(document.Object)] = true
		}
	}
	for _, document := range dump {
		if !dumped[manifest.IDOf(document.Object)] {
			joined = append(joined, document)
		}
	}
	return append(joined, files...)
}

// printed gives each field a line of its own, as a dump does, since audit tells the rules of one policy apart by line.
func (o *Object) printed() []byte {
	node := o.Node()
	manifest.Delete(node, "metadata", "managedFields")
	// Neither can fail on what was JSON.
	compact, _ := manifest.AppendJSON(nil, node)
	var indented bytes.Buffer
	_ = json.Indent(&indented, compact, "", "")
	return indented.Bytes()
}
