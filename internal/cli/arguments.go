package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// needs requires exactly the named arguments, and shows the usage line if they are not there.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == len(names) {
			return nil
		}
		wanted := "no arguments"
		if len(names) > 0 {
			wanted = strings.Join(names, " and ")
		}
		return fmt.Errorf("%s takes %s, and got %d; usage: %s", cmd.Name(), wanted, len(args), cmd.UseLine())
	}
}

func needsPaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s takes at least one PATH; usage: %s", cmd.Name(), cmd.UseLine())
	}
	return nil
}

// choiceFlag adds a flag that takes one of choices, the first by default.
func choiceFlag(cmd *cobra.Command, name, usage string, choices ...string) *string {
	value := &choice{chosen: choices[0], choices: choices}
	cmd.Flags().Var(value, name, usage)
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return &value.chosen
}

type choice struct {
	chosen  string
	choices []string
}

func (c *choice) String() string { return c.chosen }
func (c *choice) Type() string   { return strings.Join(c.choices, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.choices, ", "))
	}
	c.chosen = value
	return nil
}

// completeUnits completes a list of units, separated by commas, from the TenantSet that is the first argument.
func completeUnits(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var completions []cobra.Completion
	for _, resolved := range fleetsToComplete(args) {
		for _, record := range resolved.Records() {
			list := typed[:strings.LastIndex(typed, ",")+1] + record.Unit
			if strings.HasPrefix(list, typed) && !slices.Contains(completions, list) {
				completions = append(completions, list)
			}
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
