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

// Dump returns what `kubectl get --all-namespaces -o yaml` prints for those of the kinds that the cluster serves, but
// for the values of Secrets. It fails unless every list succeeds. The objects are in a pool, and must not be changed.
func (s *Snapshot) Dump(kinds []schema.GroupKind) ([]manifest.Document, error) {
	lists, errs := make([]*List, len(kinds)), make([]error, len(kinds))
	var reading sync.WaitGroup
	for i, kind := range kinds {
		reading.Go(func() { lists[i], errs[i] = s.List(Query{GroupKind: kind}) })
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

// HasUnknownKeys reports a Secret of a Dump whose metadata does not name its keys.
func HasUnknownKeys(document manifest.Document) bool {
	return isSecretDocument(document) && manifest.Get(document.Object.YNode(), "data") == nil
}

func isSecretDocument(document manifest.Document) bool {
	id := manifest.IDOf(document.Object)
	return isSecret(schema.GroupKind{Group: id.Group, Kind: id.Kind})
}

// Join returns a Dump followed by the objects of some files. An object that the files hold as kubectl printed it takes
// the place of the Dump's, which is how a user supplies a Secret's values. Unread names the Secrets of ModelMesh
// that are left without them.
func Join(dump, files []manifest.Document) (joined []manifest.Document, unread []string) {
	dumped := map[manifest.ID]bool{}
	for _, document := range files {
		if manifest.Text(document.Object.YNode(), "metadata", "uid") != "" {
			dumped[manifest.IDOf(document.Object)] = true
		}
	}
	for _, document := range dump {
		id := manifest.IDOf(document.Object)
		if dumped[id] {
			continue
		}
		joined = append(joined, document)
		if isSecretDocument(document) &&
			(id.Name == manifest.EtcdSecretName || manifest.Get(document.Object.YNode(), "data", "etcd_connection") != nil) {
			unread = append(unread, id.String())
		}
	}
	return append(joined, files...), unread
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
