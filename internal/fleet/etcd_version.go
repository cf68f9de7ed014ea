package fleet

import (
	"k8s.io/apimachinery/pkg/util/version"
)

// SafeEtcdVersions names the first releases that fix every known way past etcd's roles.
const SafeEtcdVersions = "3.5.33, 3.6.14, 3.7.1 or later"

// EtcdVersionIsUnsafe reports whether a release, such as 3.5.4 or v3.6.1-0, is older than SafeEtcdVersions.
func EtcdVersionIsUnsafe(release string) bool {
	parsed, err := version.ParseGeneric(release)
	if err != nil {
		return false
	}
	firstSafePatch := map[uint]uint{5: 33, 6: 14, 7: 1}
	return parsed.LessThan(version.MajorMinor(3, 5)) ||
		parsed.Major() == 3 && parsed.Patch() < firstSafePatch[parsed.Minor()]
}
