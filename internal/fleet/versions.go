package fleet

import (
	"k8s.io/apimachinery/pkg/util/version"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Upstream is what is known of the project that a built-in profile is for. Any field may be empty.
type Upstream struct {
	// Namespace is where its cluster-wide install runs by default.
	Namespace string `json:"namespace"`
	// Oldest and Newest are the minor versions between which the built-in install is known to fit.
	Oldest string `json:"oldest"`
	Newest string `json:"newest"`
	// OtherProduct took over the project's name and images, and License restricts its use.
	OtherProduct Since `json:"otherProduct"`
	License      Since `json:"license"`
	// Settings is all that the operator reads, and SettingsIgnoreCase says that it takes the keys in any case.
	Settings           SettingKeys `json:"settings"`
	SettingsIgnoreCase bool        `json:"settingsIgnoreCase"`
}

// Since is something that holds from a minor version on.
type Since struct {
	From string `json:"from"`
	Name string `json:"name"`
}

// checkVersion warns of a version that the profile does not fit. A tag that is no number says nothing.
func (r *resolver) checkVersion(release *Release, tuning v1alpha1.Tuning, at *diag.Path) {
	parsed, err := version.ParseGeneric(tuning.Version)
	if err != nil {
		if parsed, err = version.ParseGeneric(tuning.Version + ".0"); err != nil {
			return
		}
	}
	minor, upstream := version.MajorMinor(parsed.Major(), parsed.Minor()), release.Builtin.Upstream
	reaches := func(bound string) bool { return bound != "" && minor.AtLeast(version.MustParseGeneric(bound)) }
	at = at.Child("version")
	if reaches(upstream.OtherProduct.From) {
		r.Warn(at, "use a version up to "+upstream.Newest+", or give that product a profile name and a source of its own",
			"%s is %s, another product, which the %s profile cannot run",
			tuning.Version, upstream.OtherProduct.Name, release.ProfileName)
		return
	}
	if release.Source == "" && upstream.Oldest != "" &&
		(!reaches(upstream.Oldest) || minor.GreaterThan(version.MustParseGeneric(upstream.Newest))) {
		r.Warn(at, "use one of those, or give that version's own install as the release's source",
			"%s is unknown: the built-in install of %s is for %s to %s",
			tuning.Version, release.ProfileName, upstream.Oldest, upstream.Newest)
	}
	if reaches(upstream.License.From) && !release.LicenseAccepted {
		r.Warn(at, "use a version before "+upstream.License.From+", or set licenseAccepted: true on the release",
			"%s %s is under %s", release.ProfileName, tuning.Version, upstream.License.Name)
	}
}
