package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

const argoParametersVariable = "ARGOCD_APP_PARAMETERS"

// newArgoCDCommand is render for plugin.yaml. The image has no shell that could turn a parameter into a flag.
func newArgoCDCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "argocd PATH",
		Short: "Render as an Argo CD plugin",
		Long: "Argocd is render, with the units taken from the Application's `only` parameter, or else from " +
			onlyVariable + ".",
		Args: needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := argoOnlyParameter()
			if err != nil {
				return err
			}
			only, err := unitNames("only",
				cmp.Or(list, os.Getenv("PARAM_ONLY"), os.Getenv("ARGOCD_ENV_"+onlyVariable), os.Getenv(onlyVariable)))
			if err != nil {
				return err
			}
			plan, err := prepare(cmd, args[0], only, render.Text)
			if err != nil {
				return err
			}
			if slices.Contains(plan.Selected, manifest.DeliveryUnit) && len(plan.Fleet.Input.MisreadByArgoCD()) > 0 {
				return errors.New("the ApplicationSet would not find every tenant; do what the warnings above say")
			}
			return plan.Write(cmd.OutOrStdout())
		},
	}
}

// argoOnlyParameter refuses other parameters, since a misspelt one would put the whole fleet in one Application.
func argoOnlyParameter() (string, error) {
	var parameters []struct {
		Name   string   `json:"name"`
		String string   `json:"string"`
		Array  []string `json:"array"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(argoParametersVariable), "null")), &parameters); err != nil {
		return "", fmt.Errorf("%s is not a list of parameters: %w", argoParametersVariable, err)
	}
	var lists []string
	for _, parameter := range parameters {
		if parameter.Name != "only" {
			return "", fmt.Errorf("the plugin has no parameter %.80q; its one parameter is `only`", parameter.Name)
		}
		lists = append(append(lists, parameter.String), parameter.Array...)
	}
	return strings.Join(lists, ","), nil
}
