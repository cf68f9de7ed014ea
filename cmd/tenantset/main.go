// Command tenantset expands a TenantSet into isolated Kubernetes tenants.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"tenantset.dev/tenantset/internal/cli"
)

func main() {
	// A render keeps little and throws much away, so the collector would run all the
	// time. It paces itself by this block, which is never touched and so never resident.
	ballast := make([]byte, 14<<20)
	// With the default of 100, what a large fleet keeps would be doubled at the peak.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(80)
	}
	code := cli.Main()
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
