package audit

import (
	"slices"

	"tenantset.dev/tenantset/internal/manifest"
)

// Rival is someone else's controller that reconciles a namespace in which a TenantSet runs the same program.
type Rival struct {
	Controller manifest.ID
	Namespace  string
	// FenceLabel is the label of the Namespace that would keep it out, if it heeds one.
	FenceLabel string
}

// FindRivals returns the rivals of the controllers that TenantSets have made.
func FindRivals(documents []manifest.Document) ([]Rival, error) {
	a, err := newAuditor(documents, Options{})
	if err != nil {
		return nil, err
	}
	controllers := a.findControllers()
	others := slices.DeleteFunc(slices.Clone(controllers), func(c *controller) bool { return c.Set() != "" })
	var rivals []Rival
	for _, ours := range controllers {
		for _, other := range others {
			if ours.Set() != "" && ours.program == other.program && ours.instance == other.instance {
				rivals = append(rivals, a.overlap(ours, other)...)
			}
		}
	}
	return rivals, nil
}

func (a *auditor) overlap(ours, other *controller) (rivals []Rival) {
	for _, name := range ours.watched {
		rival := Rival{Controller: other.ID, Namespace: name}
		switch {
		case other.watched != nil && !slices.Contains(other.watched, name):
			continue
		case other.watched == nil && other.program == seldon:
			if rival.FenceLabel = seldonIDLabel; a.index.Namespace(name).Labels[seldonIDLabel] != "" {
				continue
			}
		}
		rivals = append(rivals, rival)
	}
	return rivals
}
