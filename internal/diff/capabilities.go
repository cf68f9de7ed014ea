package diff

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/manifest"
)

// capabilitiesAnnotation is where guardrails read allow.capabilities: on a Namespace, or else on a LimitRange in it.
const capabilitiesAnnotation = manifest.MarkPrefix + "guardrails.capabilities"

// compareCapabilities reports the capabilities that a namespace's pods gain, as the rights that they are.
func (c *comparison) compareCapabilities() {
	for _, now := range slices.Concat(c.added.sorted(), c.changed.sorted()) {
		gained := slices.DeleteFunc(capabilitiesOf(now), func(name string) bool {
			return slices.Contains(capabilitiesOf(c.old[now.id]), name)
		})
		if len(gained) > 0 {
			c.add(change{place: c.placeOf(now), section: newRights, dangerous: true,
				text: phrasef("pods may add capabilities beyond Pod Security's level baseline: %s", list(gained, maxNames))})
		}
	}
}

func capabilitiesOf(o object) []string {
	if o.RNode == nil {
		return nil
	}
	return strings.Fields(manifest.Annotation(o.RNode, capabilitiesAnnotation))
}
