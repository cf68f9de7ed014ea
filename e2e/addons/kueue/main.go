// Command kueue runs Kueue's controllers, scheduler and webhooks from its Go library, for pods, Deployments,
// StatefulSets and Jobs:
//
//	kueue KUBECONFIG CERTIFICATE_FOLDER HOST:PORT
//
// It is a program of its own, so that only the tests that need Kueue wait for it to be built.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	configapi "sigs.k8s.io/kueue/apis/config/v1beta2"
	kueuev1beta1 "sigs.k8s.io/kueue/apis/kueue/v1beta1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	queuecache "sigs.k8s.io/kueue/pkg/cache/queue"
	schedulercache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/constants"
	"sigs.k8s.io/kueue/pkg/controller/core"
	"sigs.k8s.io/kueue/pkg/controller/core/indexer"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"

	// Importing an integration is how Kueue learns of it.
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/deployment"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/job"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/pod"
	_ "sigs.k8s.io/kueue/pkg/controller/jobs/statefulset"
	"sigs.k8s.io/kueue/pkg/controller/tas"
	tasindexer "sigs.k8s.io/kueue/pkg/controller/tas/indexer"
	"sigs.k8s.io/kueue/pkg/scheduler"
	"sigs.k8s.io/kueue/pkg/scheduler/preemption/expectations"
	"sigs.k8s.io/kueue/pkg/webhooks"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: kueue KUBECONFIG CERTIFICATE_FOLDER HOST:PORT")
	}
	ctrllog.SetLogger(klog.Background())
	log.Fatal(run(context.Background(), os.Args[1], os.Args[2], os.Args[3]))
}

// run returns only when Kueue fails. The settings are the defaults of Kueue's own command.
func run(ctx context.Context, kubeconfig, certificates, address string) error {
	mgr, err := newManager(kubeconfig, certificates, address)
	if err != nil {
		return err
	}
	settings := &configapi.Configuration{
		Integrations: &configapi.Integrations{Frameworks: []string{"batch/job", "pod", "deployment", "statefulset"}},
	}
	configapi.SetDefaults_Configuration(settings)
	if err := errors.Join(
		indexer.Setup(ctx, mgr.GetFieldIndexer()),
		tasindexer.SetupIndexes(ctx, mgr.GetFieldIndexer()),
		jobframework.SetupIndexes(ctx, mgr.GetFieldIndexer(),
			jobframework.WithEnabledFrameworks(settings.Integrations.Frameworks)),
	); err != nil {
		return err
	}
	if err := addControllers(ctx, mgr, settings); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(kubeconfig, certificates, address string) (manager.Manager, error) {
	config, configErr := clientcmd.BuildConfigFromFlags("", kubeconfig)
	listen, addressErr := netip.ParseAddrPort(address)
	scheme := runtime.NewScheme()
	if err := errors.Join(configErr, addressErr,
		clientgoscheme.AddToScheme(scheme), kueue.AddToScheme(scheme), kueuev1beta1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	config.QPS = -1
	return manager.New(config, manager.Options{
		Scheme: scheme, Metrics: server.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: listen.Addr().String(), Port: int(listen.Port()), CertDir: certificates,
		}),
	})
}

func addControllers(ctx context.Context, mgr manager.Manager, settings *configapi.Configuration) error {
	preemptions, requeuer := expectations.New(), queuecache.NewRequeuer()
	cache := schedulercache.New(mgr.GetClient())
	queues := queuecache.NewManager(mgr.GetClient(), cache, requeuer, queuecache.WithPreemptionExpectations(preemptions))
	if name, err := core.SetupControllers(mgr, queues, cache, settings, nil, preemptions, nil); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if name, err := tas.SetupControllers(mgr, queues, cache, settings, nil); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if name, err := webhooks.Setup(mgr, nil); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	managed, err := metav1.LabelSelectorAsSelector(settings.ManagedJobsNamespaceSelector)
	if err != nil {
		return err
	}
	recorder := mgr.GetEventRecorderFor(constants.AdmissionName) //nolint:staticcheck // Kueue takes no other.
	return errors.Join(
		jobframework.SetupControllers(ctx, mgr, mgr.GetLogger(),
			jobframework.WithEnabledFrameworks(settings.Integrations.Frameworks),
			jobframework.WithManagedJobsNamespaceSelector(managed), jobframework.WithManagerName(constants.KueueName),
			jobframework.WithWaitForPodsReady(settings.WaitForPodsReady),
			jobframework.WithCache(cache), jobframework.WithQueues(queues)),
		mgr.Add(requeuer),
		mgr.Add(scheduler.New(queues, cache, mgr.GetClient(), recorder, scheduler.WithPreemptionExpectations(preemptions))),
	)
}
