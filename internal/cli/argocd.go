package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

const argoParametersVariable = "ARGOCD_APP_PARAMETERS"

// newArgoCDCommand is render for plugin.yaml. The image has no shell that could turn a parameter into a flag.
func newArgoCDCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "argocd PATH",
		Short: "Render as an Argo CD plugin",
		Long:  "Argocd is render, with the units taken from the Application's `only` parameter, or else from " + onlyVariable + ".",
		Args:  needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := argoOnlyParameter()
			if err != nil {
				return err
			}
			only, err := unitNames("only", cmp.Or(list, os.Getenv("PARAM_ONLY"), os.Getenv("ARGOCD_ENV_"+onlyVariable), os.Getenv(onlyVariable)))
			if err != nil {
				return err
			}
			plan, err := prepare(cmd, args[0], only)
			if err != nil {
				return err
			}
			if slices.Contains(plan.Selected, manifest.DeliveryUnit) && len(misreadByArgoCD(plan.Fleet)) > 0 {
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

// misreadByArgoCD warns where the plugin's ApplicationSet would miss a tenant.
// Argo CD reads the first document of one file, as YAML 1.1.
func misreadByArgoCD(fleet *schemas.Fleet) diag.Problems {
	file := fleet.File()
	if delivery := fleet.Spec.Delivery; delivery == nil || delivery.ArgoCD == nil || !delivery.ArgoCD.Plugin {
		return nil
	}
	// Standard input and a pipe cannot be read again.
	if info, _ := os.Stat(file); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	first := firstDocument(file)
	if filepath.Base(file) != generators.ArgoPluginFile || manifest.Text(first, "kind") != schemas.TenantSetKind {
		return fleet.Locate(diag.Problems{{
			Warning: true, Field: "spec.delivery.argocd.plugin",
			Message: "Argo CD looks for the tenants in the first document of " + generators.ArgoPluginFile, Remedy: "put the TenantSet there",
		}})
	}
	var problems diag.Problems
	for i, tenant := range manifest.Items(first, "spec", "tenants") {
		if name := manifest.Get(tenant, "name"); name != nil && name.Style == 0 && slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, name.Value) {
			problems = append(problems, diag.Problem{
				Warning: true, Field: fmt.Sprintf("spec.tenants[%d].name", i),
				Message: "Argo CD reads " + name.Value + " as a boolean, and would make no Application for this tenant", Remedy: "put it in quotes",
			})
		}
	}
	return fleet.Locate(problems)
}

// firstDocument returns what Argo CD reads of a file, or nil. manifest.Read would skip an empty document and unwrap a List.
func firstDocument(file string) *yaml.Node {
	_, data, err := manifest.ReadFile(file, nil, manifest.MaxFileBytes)
	var document yaml.Node
	if err != nil || yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	first, _ := manifest.Expand(file, document.Content[0]) // It was expanded a moment ago.
	return first
}
