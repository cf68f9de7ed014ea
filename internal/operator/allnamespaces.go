package operator

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// widensWatch matches "name=value" for the ways in which operators are told to watch the whole cluster.
// The name is in lower case, without its punctuation.
var widensWatch = regexp.MustCompile(
	`(allnamespaces?|allns|clusterwide|clusterscoped?|clustermode|watchall|watchglobal(ly)?|watchcluster)` +
		`(mode|enabled?|watch|operator)?=(true|1|yes|on)$` +
		`|(namespaced|namespacescoped?|singlenamespace|ownnamespace|currentnamespace)(mode|only)?=(false|0|no|off)$` +
		`|(^|watch|operator|controller)(scope|mode)=(cluster|clusterwide|global|all)$` +
		`|(^|watch|watched|target)namespaces?(towatch)?=(\*|all)$`)

var (
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
	negatedName     = regexp.MustCompile(`(?i)^-*no[-_]|disable|skip`)
	configLine      = regexp.MustCompile(`(?m)^\s*"?([\w.-]+)"?\s*[:=]\s*["']?([\w*]+)["']?,?\s*$`)
)

func watchesEverything(name, value string) bool {
	plain := notAlphanumeric.ReplaceAllString(strings.ToLower(name), "")
	return !negatedName.MatchString(name) && widensWatch.MatchString(plain+"="+strings.ToLower(value))
}

// warnOfAllNamespaces finds a second switch that undoes the watch switch. It can go only by the setting's name.
func (c *compiler) warnOfAllNamespaces() {
	for _, object := range c.objects {
		warn := func(settings map[string]string, remedy string) {
			for _, name := range slices.Sorted(maps.Keys(settings)) {
				if watchesEverything(name, settings[name]) {
					c.warnUnlessAccepted("keeps "+name, c.release.At.Child("watch"),
						strings.ReplaceAll(remedy, "NAME", name)+"; if it means something else,",
						"%s still has %s=%s, so each copy may try to watch all namespaces, which it has no right to",
						c.describe(object), name, settings[name])
				}
			}
		}
		if c.isController(object) {
			container := mainContainer(object, c.release.Watch.Container)
			warn(flagValues(container), "take it out with removeFlags: [NAME]")
			warn(c.variableValues(container), "turn it off with an entry for NAME in setEnv")
		} else if refOf(object).kind == "ConfigMap" {
			warn(configValues(object), "turn it off with a patch on the release")
		}
	}
}

// flagValues gives a flag without a value as true. It also looks into a shell script.
func flagValues(container *yaml.Node) map[string]string {
	values := map[string]string{}
	words := strings.Fields(strings.Join(
		slices.Concat(manifest.Texts(container, "command"), manifest.Texts(container, "args")), " "))
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(name, "-"):
		case joined:
			values[name] = strings.Trim(value, `"'`)
		case i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") && !watchesEverything(name, "true"):
			values[name] = words[i+1]
		case i+1 == len(words) || words[i+1] != "false":
			values[name] = "true"
		}
	}
	return values
}

func (c *compiler) variableValues(container *yaml.Node) map[string]string {
	values := map[string]string{}
	for _, variable := range manifest.Items(container, "env") {
		values[manifest.Text(variable, "name")] = manifest.Text(variable, "value")
	}
	maps.Copy(values, c.release.Env)
	return values
}

// configValues returns a ConfigMap's keys, and the simple settings in its files.
func configValues(configMap *yaml.RNode) map[string]string {
	values := manifest.TextMap(configMap.YNode(), "data")
	for _, file := range manifest.Fields(configMap.YNode(), "data") {
		for _, line := range configLine.FindAllStringSubmatch(file.Value, -1) {
			values[line[1]] = line[2]
		}
	}
	return values
}
