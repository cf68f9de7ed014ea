// Command addons runs the cluster add-ons of the live node, each from its project's Go library:
//
//	addons cert-manager|cainjector KUBECONFIG
//	addons netpol KUBECONFIG SERVICE_CIDR
//
// It is a module of its own so that nothing else depends on those libraries.
package main

import (
	"context"
	"errors"
	"log"
	"os"
)

func main() {
	log.Fatal(run(context.Background(), os.Args[1:]))
}

// run returns only when an add-on fails.
func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 2 && args[0] == "cert-manager":
		return runCertManager(ctx, args[1])
	case len(args) == 2 && args[0] == "cainjector":
		return runCAInjector(ctx, args[1])
	case len(args) == 3 && args[0] == "netpol":
		return runNetworkPolicies(ctx, args[1], args[2])
	}
	return errors.New("usage: addons cert-manager|cainjector KUBECONFIG, or addons netpol KUBECONFIG SERVICE_CIDR")
}
