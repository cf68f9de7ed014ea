package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func commandReference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString(`# Commands

This page has the help text of every command. PATH is a file, a folder, or ` + "`-`" + ` for standard input.

The exit code is 0 for success, 1 if the command found errors or differences in what it examined, and 2 if it could not
do its job. Errors and warnings about the input go to standard error.

| Command | Does |
|---|---|
`)
	root.InitDefaultCompletionCmd()
	commands := subcommands(root)
	for _, command := range commands {
		path := command.CommandPath()
		fmt.Fprintf(&page, "| [%s](#%s) | %s |\n", path, strings.ReplaceAll(path, " ", "-"), cell(command.Short))
	}
	for _, command := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n\n%s\n",
			command.CommandPath(), command.UseLine(), strings.TrimSpace(cmp.Or(command.Long, command.Short)))
		if command.HasExample() {
			fmt.Fprintf(&page, "\nExamples:\n%s\n", command.Example)
		}
		for _, flags := range []string{
			command.NonInheritedFlags().FlagUsagesWrapped(120), command.InheritedFlags().FlagUsagesWrapped(120),
		} {
			if flags != "" {
				page.WriteString("\n" + flags)
			}
		}
		page.WriteString("```\n")
	}
	return page.String()
}

// subcommands leaves out the command for each shell, which the help of completion covers.
func subcommands(parent *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() && parent.Name() != "completion" {
			all = append(append(all, command), subcommands(command)...)
		}
	}
	return all
}
