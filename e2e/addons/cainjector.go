package main

import (
	"context"

	certmanagerscheme "github.com/cert-manager/cert-manager/pkg/client/clientset/versioned/scheme"
	"github.com/cert-manager/cert-manager/pkg/controller/cainjector"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubernetesscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// runCAInjector fills the caBundle of webhook configurations and CRDs.
func runCAInjector(ctx context.Context, kubeconfig string) error {
	log.SetLogger(klog.Background())
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	// The injector takes its field manager from this, and injects nothing without one.
	config.UserAgent = "cert-manager-cainjector"
	config.QPS = -1

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(
		kubernetesscheme.AddToScheme, certmanagerscheme.AddToScheme, apiextensionsv1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	controllers, err := manager.New(config, manager.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	err = cainjector.RegisterAllInjectors(ctx, controllers, cainjector.SetupOptions{
		EnableCertificatesDataSource: true,
		EnabledReconcilersFor: map[string]bool{
			cainjector.MutatingWebhookConfigurationName:   true,
			cainjector.ValidatingWebhookConfigurationName: true,
			cainjector.CustomResourceDefinitionName:       true,
		},
	})
	if err != nil {
		return err
	}
	return controllers.Start(ctx)
}
