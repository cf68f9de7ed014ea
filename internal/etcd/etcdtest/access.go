package etcdtest

import (
	"context"
	"errors"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Allowed fails the test unless the client can get, put, delete, watch and transact under a prefix.
func Allowed(t testing.TB, client *clientv3.Client, prefix string) {
	t.Helper()
	for verb, err := range try(Context(t), client, prefix) {
		if err != nil {
			t.Errorf("%s under %s/: %v", verb, prefix, err)
		}
	}
}

// Denied fails the test unless etcd denies the client all of those.
func Denied(t testing.TB, client *clientv3.Client, prefix string) {
	t.Helper()
	for verb, err := range try(Context(t), client, prefix) {
		if err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%s under %s/: got %v, want permission denied", verb, prefix, err)
		}
	}
}

func try(ctx context.Context, client *clientv3.Client, prefix string) map[string]error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	key := prefix + "/mm/modelmesh-serving/registry/probe"
	results := map[string]error{}
	// A watcher of its own, because the client's shares one stream between calls.
	watcher := clientv3.NewWatcher(client)
	defer func() { _ = watcher.Close() }()
	events := watcher.Watch(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithCreatedNotify())
	created := <-events
	results["watch"] = created.Err()

	_, results["put"] = client.Put(ctx, key, "value")
	_, results["get"] = client.Get(ctx, prefix+"/", clientv3.WithPrefix())
	_, results["transaction"] = client.Txn(ctx).If(clientv3.Compare(clientv3.Value(key), "=", "value")).Then(
		clientv3.OpGet(key)).Commit()
	_, results["delete"] = client.Delete(ctx, key)
	if results["watch"] == nil && results["put"] == nil {
		if seen := <-events; len(seen.Events) == 0 {
			results["watch"] = errors.Join(errors.New("no event came"), seen.Err())
		}
	}
	return results
}
