package main

import "fmt"

const realisticDefaults = defaultPatch + `    admins: [{kind: Group, name: platform}]
    monitoring: [{namespace: monitoring, podLabels: {app: prometheus}}]
`

const tenantDocument = `apiVersion: tenantset.dev/v1alpha1
kind: Tenant
metadata:
  name: %[1]s
spec:
  admins: [{kind: Group, name: %[1]s-admins}]
  viewers: [{kind: User, name: %[1]s-auditor@example.com}]
`

const threeNamespaces = `      namespaces:
        - name: %[1]s
        - name: %[1]s-staging
          operators: [{name: seldon}]
        - name: %[1]s-dev
          operators: [{name: kserve}]
          quota: {requests.cpu: "2"}
`

const share = `      shares:
        - name: features
          podLabels: {app: feature-store}
          ports: [6566]
          with: [{tenant: %s}]
`

const tunedOperators = `      operators:
        - name: modelmesh
          replicas: 2
          patches:
            - target: {kind: Deployment, name: modelmesh-controller}
              patch: |
                - {op: add, path: /spec/template/spec/priorityClassName, value: tier-%d}
        - name: kserve
`

// realistic has three operators, a patch in defaults, and tenants that differ as a real fleet's do.
func realistic() fleet {
	return fleet{name: "realistic", releases: "    - name: kserve\n", defaults: realisticDefaults, tenant: realisticTenant}
}

// realisticTenant gives each feature to every so many tenants, so that they meet in many combinations.
func realisticTenant(number int) (entry, document string) {
	name := tenantName(number)
	entry = fmt.Sprintf("    - name: %s\n      quota: {requests.cpu: \"%d\", requests.memory: %dGi}\n",
		name, 4+number%61, 16+number%113)
	if number%2 == 0 {
		document = fmt.Sprintf(tenantDocument, name)
	} else {
		entry += fmt.Sprintf("      admins: [{kind: Group, name: %s-admins}]\n", name)
	}
	switch number % 3 {
	case 1:
		entry += "      operators: [{name: seldon}, {name: kserve}]\n"
	case 2:
		entry += fmt.Sprintf(tunedOperators, number%4)
	}
	if number%5 == 0 {
		entry += fmt.Sprintf(threeNamespaces, name)
	}
	if number%7 == 1 {
		entry += fmt.Sprintf(share, tenantName(number-1))
	}
	if number%11 == 0 {
		entry += fmt.Sprintf(ownPatch, number)
	}
	return entry, document
}
