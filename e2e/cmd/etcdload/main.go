// Command etcdload holds on an etcd what the ModelMeshes of many tenants would, and prints what that costs the
// busiest member.
//
//	etcdload CA_FOLDER TENANTS SECONDS ENDPOINT...
//
// Each tenant has three connections under its own user: a controller with a watch, and two runtimes with a watch and
// a lease each. It registers 100 models of 1 kB, and each runtime rewrites its leased record every ten seconds.
package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

const (
	models       = 100
	runtimes     = 2
	leaseSeconds = 30
	updatePeriod = 10 * time.Second
)

type load struct {
	ca        tls.Certificate
	endpoints []string
	// faults counts the watches and leases that ended, and the writes that failed.
	faults, events atomic.Int64
}

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: etcdload CA_FOLDER TENANTS SECONDS ENDPOINT...")
	}
	ca, errCA := tls.LoadX509KeyPair(filepath.Join(os.Args[1], "tls.crt"), filepath.Join(os.Args[1], "tls.key"))
	tenants, errTenants := strconv.Atoi(os.Args[2])
	seconds, errSeconds := strconv.Atoi(os.Args[3])
	if err := errors.Join(errCA, errTenants, errSeconds); err != nil {
		log.Fatal(err)
	}
	l := &load{ca: ca, endpoints: os.Args[4:]}
	if err := l.run(context.Background(), tenants, seconds); err != nil {
		log.Fatal(err)
	}
}

func (l *load) run(ctx context.Context, tenants, seconds int) error {
	var group errgroup.Group
	group.SetLimit(10)
	for i := range tenants {
		group.Go(func() error { return l.startTenant(ctx, fmt.Sprint("tenant-", i)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	before, errBefore := l.scrape(ctx)
	time.Sleep(time.Duration(seconds) * time.Second)
	after, errAfter := l.scrape(ctx)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	if faults := l.faults.Load(); faults > 0 {
		return fmt.Errorf("%d watches, leases or writes failed", faults)
	}
	var memory, cores, database, watches float64
	for i, now := range after {
		const cpu = "process_cpu_seconds_total"
		memory = max(memory, before[i].value("process_resident_memory_bytes"), now.value("process_resident_memory_bytes"))
		cores = max(cores, (now.value(cpu)-before[i].value(cpu))/float64(seconds))
		database = max(database, now.value("etcd_mvcc_db_total_size_in_bytes"))
		watches += now.value("etcd_debugging_mvcc_watcher_total")
	}
	fmt.Printf("%f MiB-loaded\n%f millicores\n%f MiB-database\n%f watches\n%d events\n",
		memory/(1<<20), cores*1000, database/(1<<20), watches, l.events.Load())
	return nil
}

func (l *load) startTenant(ctx context.Context, namespace string) error {
	prefix := "tenants/" + namespace + "/"
	controller, err := l.connect(ctx, namespace, prefix)
	for i := 0; i < models && err == nil; i++ {
		_, err = controller.Put(ctx, fmt.Sprint(prefix, "registry/", i), strings.Repeat("m", 1000))
	}
	for i := 0; i < runtimes && err == nil; i++ {
		var runtime *clientv3.Client
		if runtime, err = l.connect(ctx, namespace, prefix); err == nil {
			err = l.holdLease(ctx, runtime, fmt.Sprint(prefix, "instances/", i))
		}
	}
	return err
}

// connect logs in as a namespace, and watches its prefix. The certificate reuses the CA's key, to save time.
func (l *load) connect(ctx context.Context, namespace, prefix string) (*clientv3.Client, error) {
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "_" + namespace},
		NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, l.ca.Leaf, l.ca.Leaf.PublicKey, l.ca.PrivateKey)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(l.ca.Leaf)
	certificate := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: l.ca.PrivateKey}
	client, err := clientv3.New(clientv3.Config{
		Endpoints: l.endpoints, Logger: zap.NewNop(),
		TLS: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}},
	})
	if err != nil {
		return nil, err
	}
	watch := client.Watch(ctx, prefix, clientv3.WithPrefix())
	go func() {
		defer l.faults.Add(1)
		for response := range watch {
			l.events.Add(int64(len(response.Events)))
		}
	}()
	return client, nil
}

func (l *load) holdLease(ctx context.Context, client *clientv3.Client, key string) error {
	lease, err := client.Grant(ctx, leaseSeconds)
	if err != nil {
		return err
	}
	alive, err := client.KeepAlive(ctx, lease.ID)
	if err != nil {
		return err
	}
	go func() {
		defer l.faults.Add(1)
		for updates, open := time.Tick(updatePeriod), true; open; {
			select {
			case _, open = <-alive:
			case <-updates:
				_, err := client.Put(ctx, key, strings.Repeat("i", 300), clientv3.WithLease(lease.ID))
				open = err == nil
			}
		}
	}()
	return nil
}

// metrics is one member's page for Prometheus.
type metrics string

func (m metrics) value(name string) float64 {
	line := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindStringSubmatch(string(m))
	if line == nil {
		log.Fatalf("etcd has no metric %s", name)
	}
	value, _ := strconv.ParseFloat(line[1], 64) // Prometheus' own library wrote it.
	return value
}

func (l *load) scrape(ctx context.Context) ([]metrics, error) {
	var pages []metrics
	for _, endpoint := range l.endpoints {
		url := strings.NewReplacer("https:", "http:", ":2379", ":2381/metrics").Replace(endpoint)
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		page, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		pages = append(pages, metrics(page))
	}
	return pages, nil
}
