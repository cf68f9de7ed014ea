// Package profiles holds the built-in profiles, and the installs that two of them bring.
//
// A profile is data, in the fields that a release can also give inline. An
// install is cluster-wide in shape, so that package operator does the scoping.
package profiles

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

//go:embed builtin installs upstream.yaml
var files embed.FS

// Builtin returns the built-in profiles by name.
func Builtin() (map[string]fleet.BuiltinProfile, error) {
	entries, err := files.ReadDir("builtin")
	if err != nil {
		return nil, err
	}
	upstreams, err := readUpstreams()
	if err != nil {
		return nil, err
	}
	profiles := map[string]fleet.BuiltinProfile{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".yaml")
		data, err := files.ReadFile("builtin/" + entry.Name())
		if err != nil {
			return nil, err
		}
		profile := fleet.BuiltinProfile{Upstream: upstreams[name]}
		if err := yaml.UnmarshalStrict(data, &profile.Profile); err != nil {
			return nil, fmt.Errorf("built-in profile %s: %w", name, err)
		}
		_, err = fs.Stat(files, installPath(name))
		profile.HasInstall = err == nil
		profiles[name] = profile
	}
	return profiles, nil
}

func readUpstreams() (upstreams map[string]fleet.Upstream, err error) {
	data, err := files.ReadFile("upstream.yaml")
	if err != nil {
		return nil, err
	}
	err = yaml.UnmarshalStrict(data, &upstreams)
	return upstreams, err
}

// Install returns the install that a profile brings.
func Install(profile string) ([]manifest.Document, error) {
	data, err := files.ReadFile(installPath(profile))
	if err != nil {
		return nil, err
	}
	return manifest.Parse("", data)
}

func installPath(profile string) string { return "installs/" + profile + ".yaml" }
