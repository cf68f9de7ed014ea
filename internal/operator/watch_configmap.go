package operator

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (c *compiler) setWatchLine(line *v1alpha1.WatchLine, at *diag.Path) {
	for _, configMap := range c.listed(v1alpha1.ObjectReference{Kind: "ConfigMap", Name: line.Name}, at.Child("name")) {
		c.record(configMap, Narrowed, line.Setting+" names its tenant's namespaces")
		if len(line.Files) == 0 {
			manifest.SetText(configMap.YNode(), watchedPlaceholder, "data", line.Setting)
			continue
		}
		found := false
		for _, name := range line.Files {
			text := manifest.Get(configMap.YNode(), "data", name)
			if text == nil {
				continue
			}
			found = true
			edited, err := configFile{text: text.Value, format: formatOf(name, text.Value, line)}.watching(line.Setting)
			if err != nil {
				c.Fail(at.Child("setting"), "give its whole path, with dots between the keys",
					"%s in %s of %s %v", line.Setting, name, c.describe(configMap), err)
				continue
			}
			*text = *manifest.String(edited)
		}
		if !found {
			c.Fail(at.Child("files"), "name keys of its data",
				"%s has none of %s", c.describe(configMap), strings.Join(line.Files, ", "))
		}
	}
}

// fileFormat is how a configuration file writes a setting.
type fileFormat struct {
	separator, value string
	// nested says that it is YAML or JSON, and first that a new line goes before any section.
	nested, json, first bool
}

func formatOf(name, text string, line *v1alpha1.WatchLine) fileFormat {
	const quoted = `"` + watchedPlaceholder + `"`
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return fileFormat{separator: ": ", value: quoted, nested: true, json: true}
	case slices.Contains(line.Unquoted, name):
		return fileFormat{separator: ": ", value: watchedPlaceholder}
	case manifest.HasManifestExtension(name):
		return fileFormat{separator: ": ", value: scalarPlaceholder, nested: true}
	case path.Ext(name) == ".toml":
		return fileFormat{separator: " = ", value: quoted, first: true}
	}
	return fileFormat{separator: "=", value: watchedPlaceholder}
}

// configFile is edited as text, which keeps its comments and any syntax that our parsers do not read.
type configFile struct {
	text   string
	format fileFormat
}

// watching returns the text with a setting set to the watched namespaces, in the shape that its value had.
func (f configFile) watching(setting string) (string, error) {
	keys, err := f.findKeys(setting)
	if err != nil {
		return "", err
	}
	if len(keys) == 0 {
		return f.withNewLine(setting), nil
	}
	text := f.text
	for _, end := range slices.Backward(keys) {
		text = text[:end] + f.withValue(text[end:])
	}
	return text, nil
}

// findKeys returns the offset after the ":" or "=" of each place that sets a setting.
func (f configFile) findKeys(setting string) ([]int, error) {
	key, line := setting, 0
	if content, _ := manifest.ParseValue(f.text); f.format.nested && manifest.Get(content, setting) == nil {
		if keys := strings.Split(setting, "."); manifest.Get(content, keys...) != nil {
			key, line = keys[len(keys)-1], manifest.Get(content, keys...).Line
		}
	}
	start := `^[ \t]*`
	if f.format.json {
		start = `(?:^|[{,])[ \t]*`
	}
	var all, outermost []int
	assignment := regexp.MustCompile(`(?m)` + start + `["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*[:=]`)
	for _, match := range assignment.FindAllStringIndex(f.text, -1) {
		if line > 0 && strings.Count(f.text[:match[1]], "\n") >= line {
			break
		}
		if all = append(all, match[1]); !strings.ContainsAny(f.text[match[0]:match[0]+1], " \t{,") {
			outermost = append(outermost, match[1])
		}
	}
	switch {
	case line > 0 && len(all) > 0:
		return all[len(all)-1:], nil
	case !f.format.nested || len(all) < 2:
		return all, nil
	case len(outermost) > 0 && !f.format.json:
		return outermost, nil
	}
	return nil, errors.New("is the name of several settings")
}

var (
	listValue   = regexp.MustCompile(`^[ \t]*\[[^\]]*\]|^[ \t]*(#.*)?(\n[ \t]*(- .*|#.*))*\n[ \t]*- .*`)
	quotedValue = regexp.MustCompile(`^([ \t]*)("[^"\n]*"|'[^'\n]*')`)
	jsonLiteral = regexp.MustCompile(`^([ \t]*)\w+`)
	plainValue  = regexp.MustCompile(`^([ \t]*).*`)
)

// withValue replaces the value with which a text begins.
func (f configFile) withValue(rest string) string {
	if old := listValue.FindString(rest); old != "" {
		return ` ["` + itemsPlaceholder + `"]` + rest[len(old):]
	}
	value, old := `"`+watchedPlaceholder+`"`, quotedValue.FindStringSubmatch(rest)
	if old == nil && f.format.json {
		old = jsonLiteral.FindStringSubmatch(rest)
	}
	if old == nil {
		value, old = f.format.value, plainValue.FindStringSubmatch(rest)
	}
	space := old[1]
	if space == "" && strings.HasSuffix(f.format.separator, " ") {
		space = " "
	}
	return space + value + rest[len(old[0]):]
}

func (f configFile) withNewLine(setting string) string {
	switch {
	case f.format.json:
		before, after, _ := strings.Cut(f.text, "{")
		if !strings.HasPrefix(strings.TrimSpace(after), "}") {
			after = "," + after
		}
		return before + `{"` + setting + `": ` + f.format.value + after
	case f.format.first:
		return setting + f.format.separator + f.format.value + "\n" + f.text
	}
	return strings.TrimRight(f.text, "\n") + "\n" + setting + f.format.separator + f.format.value + "\n"
}
