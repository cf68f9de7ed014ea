// Command sandbox is the processes of package sandbox. Only that package starts it.
package main

import (
	"log"
	"os"

	"tenantset.dev/tenantset/e2e/sandbox"
)

func main() {
	if err := sandbox.Main(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
