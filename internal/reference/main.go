// Command reference writes the field and command reference into the folder that it is given.
package main

//go:generate go run . ../../docs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/schemas"
)

const banner = "<!-- Written by `make generate`. Do not edit. -->\n\n"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: reference FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func write(dir string) error {
	fields, err := fieldReference(schemas.JSONSchema())
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "fields.md"), []byte(banner+fields), 0o644),
		os.WriteFile(filepath.Join(dir, "commands.md"), []byte(banner+commandReference(cli.NewRootCommand())), 0o644),
	)
}
