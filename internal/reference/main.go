// Command reference writes the field and command reference into the folder that it is given.
package main

//go:generate go run . ../../docs/reference

import (
	"log"
	"os"
	"path/filepath"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/input"
)

const banner = "<!-- Written by `make generate`. Do not edit. -->\n\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	for name, page := range map[string]string{
		"fields.md": fieldReference(input.LoadSchema()), "commands.md": commandReference(cli.NewRootCommand()),
	} {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(banner+page), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
