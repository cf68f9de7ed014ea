package tree

import (
	"path"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/manifest"
)

// findStrayFolder notes a folder among the tenants' that belongs to none. An ApplicationSet applies every folder there.
func (c *comparison) findStrayFolder(unit string) {
	if isTenant := unit != manifest.SharedUnit && unit != manifest.DeliveryUnit; isTenant &&
		!strings.HasPrefix(unit, ".") && slices.ContainsFunc(c.files[unit], c.isForeignManifest) {
		c.strays = append(c.strays, Change{Stray, manifest.Folder(unit)})
	}
}

// findStrayFiles notes others' manifests in the folders that Flux applies whole, with no list of files.
func (c *comparison) findStrayFiles(unit *manifest.Unit) {
	for _, folder := range unit.Folders {
		for _, file := range c.files[unit.Name] {
			if strings.HasPrefix(file, path.Join(manifest.Folder(unit.Name), folder)+"/") && c.isForeignManifest(file) {
				c.strays = append(c.strays, Change{Stray, file})
			}
		}
	}
}

func (c *comparison) isForeignManifest(file string) bool {
	return manifest.HasManifestExtension(file) && !c.isOurs(file)
}
