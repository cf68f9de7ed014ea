package operator

import (
	"regexp"
	"strings"

	imageref "github.com/distribution/reference"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Images returns every image that an object names, in pods, flags, variables and ConfigMaps.
func Images(object *yaml.RNode) []string {
	var images []string
	rewriteImages(object, func(image string) string {
		images = append(images, image)
		return image
	})
	return images
}

// UseImages applies a TenantSet's mirrors to an object, and its pull Secrets if that is a workload.
func UseImages(object *yaml.RNode, images v1alpha1.Images) {
	if len(images.Mirrors) > 0 {
		rewriteImages(object, func(image string) string { return Mirrored(image, images.Mirrors) })
	}
	pod := kinds.PodSpec(object)
	for _, secret := range images.PullSecrets {
		if pod != nil && firstNamed(manifest.Items(pod, "imagePullSecrets"), secret.Name) == nil {
			manifest.Add(pod, []*yaml.Node{manifest.Value(secret)}, "imagePullSecrets")
		}
	}
}

// Mirrored returns the name that an image has in its mirror.
// It goes by the longest prefix. kustomize's image transformer matches whole names, and only in containers.
func Mirrored(image string, mirrors []v1alpha1.Mirror) string {
	parsed, err := imageref.ParseNormalizedNamed(image)
	if err != nil {
		return image
	}
	var best v1alpha1.Mirror
	for _, mirror := range mirrors {
		if strings.HasPrefix(parsed.Name()+"/", mirror.From+"/") && len(mirror.From) > len(best.From) {
			best = mirror
		}
	}
	if best.From == "" {
		return image
	}
	return best.To + strings.TrimPrefix(parsed.String(), best.From)
}

type imageRewriter func(image string) string

func rewriteImages(object *yaml.RNode, rewrite imageRewriter) {
	switch kinds.Of(object) {
	case "CustomResourceDefinition", "Secret":
	case "ConfigMap":
		for key, value := range manifest.Fields(object.YNode(), "data") {
			rewrite.inFile(key, value)
		}
	default:
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			for _, container := range kinds.Containers(node) {
				rewrite.inContainer(container)
			}
		})
	}
}

func namesImage(name string) bool { return strings.Contains(strings.ToLower(name), "image") }

var (
	// imageWord is a word of a text that may list several images, such as "4.2=a/b:1, 4.3=a/b:2".
	imageWord = regexp.MustCompile(`[^\s=,"']+`)
	// hostedImage cannot be anything but an image, whatever holds it.
	hostedImage = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?/[\w./-]+[:@]\w`)
)

func (rewrite imageRewriter) inContainer(container *yaml.Node) {
	if image := manifest.Text(container, "image"); image != "" {
		if rewritten := rewrite(image); rewritten != image {
			manifest.SetText(container, rewritten, "image")
		}
	}
	for _, setting := range settingsOf(container) {
		if text := rewrite.inText(setting.name, setting.value()); text != setting.value() {
			setting.set(text)
		}
	}
}

func (rewrite imageRewriter) inText(name, text string) string {
	return imageWord.ReplaceAllStringFunc(text, func(word string) string {
		if hostedImage.MatchString(word) || namesImage(name) && strings.ContainsAny(word, "/:") {
			if _, err := imageref.ParseNormalizedNamed(word); err == nil {
				return rewrite(word)
			}
		}
		return word
	})
}

// inFile looks into a ConfigMap's entry, and changes no more of it than it must.
func (rewrite imageRewriter) inFile(key string, text *yaml.Node) {
	content, err := manifest.ParseValue(text.Value)
	if err != nil || content == nil || content.Kind == yaml.ScalarNode {
		text.Value = rewrite.inText(key, text.Value)
		return
	}
	changed := false
	imageRewriter(func(image string) string {
		rewritten := rewrite(image)
		changed = changed || rewritten != image
		return rewritten
	}).inSettings(key, content)
	if !changed {
		return
	}
	if parsed, _ := manifest.ParseValue(text.Value); !replaceValues(text, parsed, content) {
		writeFile(text, content, isJSON(text.Value))
	}
}

func (rewrite imageRewriter) inSettings(key string, node *yaml.Node) {
	if manifest.IsString(node) {
		node.Value = rewrite.inText(key, node.Value)
		return
	}
	for _, item := range manifest.Items(node) {
		rewrite.inSettings(key, item)
	}
	name, tag := splitImageFields(key, node)
	if name != nil {
		image := name.Value + ":" + tag.Value
		if rewritten := rewrite(image); rewritten != image {
			newName, newTag := manifest.SplitImage(rewritten)
			*name, *tag = *manifest.String(newName), *manifest.String(newTag)
		}
	}
	for field, value := range manifest.Fields(node) {
		if value != name && value != tag {
			rewrite.inSettings(field, value)
		}
	}
}

// splitImageFields finds an image whose name and tag are two fields of a mapping.
func splitImageFields(key string, mapping *yaml.Node) (name, tag *yaml.Node) {
	for field, value := range manifest.Fields(mapping) {
		switch {
		case value.Kind != yaml.ScalarNode || value.Value == "":
		case field == "image" || namesImage(key) && (field == "name" || field == "repository"):
			name = value
		case field == "tag" || strings.HasSuffix(field, "ImageVersion"):
			tag = value
		}
	}
	if name == nil || tag == nil {
		return nil, nil
	}
	return name, tag
}
