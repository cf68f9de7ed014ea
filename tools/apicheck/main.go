// Command apicheck fails if a Go name of the last release is gone or has changed.
//
// It calls apidiff as a library, because the apidiff command takes a type that has moved behind an alias for a break
// and looks no further at its fields and methods, and because its records hold the paths of the machine that made them.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	module := flag.String("module", "..", "the folder of the product's module")
	records := flag.String("records", "apicheck/released", "the folder of the recorded API")
	record := flag.Bool("record", false, "record the packages' API, at a release, instead of checking it")
	flag.Parse()
	action := check
	if *record {
		action = write
	}
	if err := run(*module, *records, flag.Args(), action); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run(module, records string, patterns []string, action func(file string, current *types.Package) error) error {
	loaded, err := packages.Load(&packages.Config{Dir: module, Mode: packages.NeedName | packages.NeedTypes}, patterns...)
	if err != nil {
		return err
	}
	if packages.PrintErrors(loaded) > 0 {
		return errors.New("the packages do not compile")
	}
	for _, current := range loaded {
		err = errors.Join(err, action(filepath.Join(records, current.Name+".api"), current.Types))
	}
	return err
}

func write(file string, current *types.Package) error {
	var data bytes.Buffer
	// An empty file set leaves out all positions.
	if err := gcexportdata.Write(&data, token.NewFileSet(), current); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o644)
}

func check(file string, current *types.Package) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	released, err := gcexportdata.Read(
		bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, current.Path())
	if err != nil {
		return err
	}
	broken := incompatible(released, current)
	for target, names := range aliasesByPackage(current) {
		for _, change := range incompatible(released, target) {
			if slices.Contains(names, firstName.FindString(change)) {
				broken = append(broken, change)
			}
		}
	}
	if len(broken) == 0 {
		return nil
	}
	slices.Sort(broken)
	return fmt.Errorf("%s breaks its released API:\n  %s", current.Path(), strings.Join(slices.Compact(broken), "\n  "))
}

// firstName finds the type in a message such as "(*Fleet).Tenant: removed".
var firstName = regexp.MustCompile(`\w+`)

func incompatible(released, current *types.Package) []string {
	var messages []string
	for _, change := range apidiff.Changes(released, current).Changes {
		if !change.Compatible && !isMove(change.Message) {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

var ourPackage = regexp.MustCompile(`tenantset\.dev/tenantset/[\w/]+\.`)

// isMove reports whether a message says only that types of ours are now declared in another of our packages.
func isMove(message string) bool {
	_, change, isChange := strings.Cut(ourPackage.ReplaceAllString(message, ""), ": changed from ")
	from, to, _ := strings.Cut(change, " to ")
	return isChange && from == to
}

// aliasesByPackage returns the names of a package's aliases, by the package that declares their types.
func aliasesByPackage(current *types.Package) map[*types.Package][]string {
	aliases := map[*types.Package][]string{}
	for _, name := range current.Scope().Names() {
		if alias, isAlias := current.Scope().Lookup(name).(*types.TypeName); isAlias && alias.IsAlias() {
			if target, isNamed := types.Unalias(alias.Type()).(*types.Named); isNamed {
				aliases[target.Obj().Pkg()] = append(aliases[target.Obj().Pkg()], name)
			}
		}
	}
	return aliases
}
