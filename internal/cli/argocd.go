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

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

const argoParametersVariable = "ARGOCD_APP_PARAMETERS"

// newArgoCDCommand is render for plugin.yaml. The image has no shell that could turn a parameter into a flag.
func newArgoCDCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "argocd PATH",
		Short: "Render as an Argo CD plugin",
		Long: "Render the TenantSet at PATH for Argo CD, which runs this command through the plugin.\n\n" +
			"The Application's plugin parameters `only` and `cluster` do what --only and --cluster do for render.\n" +
			"If they are not set, the environment variables " + onlyVariable + " and " + clusterVariable + " are used.",
		Args: needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			parameters, err := argoParameters()
			if err != nil {
				return err
			}
			only, err := unitNames("only", parameters["only"])
			if err != nil {
				return err
			}
			cluster := fleet.Choice{
				Name: parameters["cluster"], Way: "the plugin's parameter `cluster`", One: true, Annotated: true,
			}
			plans, err := prepare(cmd, args[0], render.Input{Only: only, Cluster: cluster, Form: render.Text})
			if err != nil {
				return err
			}
			plan := plans[0]
			if slices.Contains(plan.Selected, manifest.DeliveryUnit) && len(plan.Fleet.Input.MisreadByArgoCD()) > 0 {
				return errors.New("the ApplicationSet would not find every tenant; do what the warnings above say")
			}
			return plan.Write(cmd.OutOrStdout())
		},
	}
}

// argoParameters returns the plugin's parameters, each from the Application or else from the environment.
// It refuses others, since a misspelt one would put the whole fleet in one Application.
func argoParameters() (map[string]string, error) {
	var parameters []struct {
		Name   string   `json:"name"`
		String string   `json:"string"`
		Array  []string `json:"array"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(argoParametersVariable), "null")), &parameters); err != nil {
		return nil, fmt.Errorf("%s is not a list of parameters: %w", argoParametersVariable, err)
	}
	variables, lists := map[string]string{"only": onlyVariable, "cluster": clusterVariable}, map[string][]string{}
	for _, parameter := range parameters {
		if variables[parameter.Name] == "" {
			return nil, fmt.Errorf("the plugin has no parameter %.80q; it has `only` and `cluster`", parameter.Name)
		}
		lists[parameter.Name] = append(append(lists[parameter.Name], parameter.String), parameter.Array...)
	}
	values := map[string]string{}
	for name, variable := range variables {
		values[name] = cmp.Or(strings.Join(lists[name], ","),
			os.Getenv("PARAM_"+strings.ToUpper(name)), os.Getenv("ARGOCD_ENV_"+variable), os.Getenv(variable))
	}
	return values, nil
}
