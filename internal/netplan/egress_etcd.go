package netplan

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// etcdClientPort is where a Service with another port usually leads. Policies see the pod's port.
const etcdClientPort = 2379

// EtcdDestinations returns where an etcd's endpoints lead. It leaves out a bare name, which is a Service of the
// caller's own namespace, and an endpoint that is no URL.
func EtcdDestinations(endpoints []string) []Destination {
	var destinations []Destination
	for _, endpoint := range endpoints {
		parsed, err := url.Parse(endpoint)
		if err != nil {
			continue
		}
		host := strings.ToLower(strings.TrimSuffix(parsed.Hostname(), "."))
		port, _ := strconv.ParseUint(parsed.Port(), 10, 16) // The endpoint's own check reports a wrong port.
		destination := Destination{Ports: []v1alpha1.Port{v1alpha1.Port(port)}}
		if address, err := netip.ParseAddr(host); err == nil {
			destination.CIDRs = []string{netip.PrefixFrom(address, address.BitLen()).String()}
		} else if namespace := serviceNamespace(host); namespace != "" {
			destination.Namespaces = []string{namespace}
			destination.Ports = Union(destination.Ports, []v1alpha1.Port{etcdClientPort})
		} else if strings.Contains(host, ".") {
			destination.Hosts, destination.MayBePrivate = []string{host}, true
		} else {
			continue
		}
		destinations = append(destinations, destination)
	}
	return distinct(destinations)
}

// serviceNamespace returns the namespace in [POD.]SERVICE.NAMESPACE[.svc[.DOMAIN]], or "".
func serviceNamespace(host string) string {
	labels := strings.Split(host, ".")
	if len(labels) == 2 {
		return labels[1]
	}
	// Without "svc", only a pod that is named after its Service tells such a name from a public one.
	if len(labels) == 3 && labels[2] != "svc" {
		ordinal, isMember := strings.CutPrefix(labels[0], strings.TrimSuffix(labels[1], "-headless")+"-")
		if _, err := strconv.Atoi(ordinal); isMember && err == nil {
			return labels[2]
		}
	}
	for i := 2; i < min(len(labels), 4); i++ {
		if labels[i] == "svc" {
			return labels[i-1]
		}
	}
	return ""
}
