package main

import (
	"context"
	"errors"
	"sync"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

// runNetworkPolicies runs kube-router's firewall, which rewrites the iptables of its network namespace.
func runNetworkPolicies(ctx context.Context, kubeconfig, serviceCIDR string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactory(client, 0)
	pods := factory.Core().V1().Pods().Informer()
	namespaces := factory.Core().V1().Namespaces().Informer()
	policies := factory.Networking().V1().NetworkPolicies().Informer()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())

	settings := options.NewKubeRouterConfig()
	settings.EnableIPv4, settings.ClusterIPCIDRs = true, []string{serviceCIDR}
	iptables, ipsets, err := netpol.NewIPTablesHandlers(settings)
	if err != nil {
		return err
	}
	firewall, err := netpol.NewNetworkPolicyController(
		client, settings, pods, policies, namespaces, &sync.Mutex{}, iptables, ipsets)
	if err != nil {
		return err
	}
	_, podsErr := pods.AddEventHandler(firewall.PodEventHandler)
	_, namespacesErr := namespaces.AddEventHandler(firewall.NamespaceEventHandler)
	_, policiesErr := policies.AddEventHandler(firewall.NetworkPolicyEventHandler)
	if err := errors.Join(podsErr, namespacesErr, policiesErr); err != nil {
		return err
	}

	// The controller blocks until each heartbeat is read.
	heartbeats := make(chan *healthcheck.ControllerHeartbeat)
	go func() {
		for {
			<-heartbeats
		}
	}()
	var running sync.WaitGroup
	running.Add(1)
	firewall.Run(heartbeats, ctx.Done(), &running)
	return errors.New("the NetworkPolicy controller stopped")
}
