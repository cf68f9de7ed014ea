// Command tenantset expands a TenantSet into isolated Kubernetes tenants.
package main

import (
	"os"

	"tenantset.dev/tenantset/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
