package fleet

import (
	"regexp"
	"time"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// format is a kind of text that a field must hold.
type format struct {
	isValid func(text string) bool
	// what completes the message "... is not".
	what, remedy string
}

// check reports a value that does not have a format, and returns whether it has.
func (r *resolver) check(want format, path *diag.Path, value string) bool {
	valid := want.isValid(value)
	if !valid {
		r.Fail(path, want.remedy, "%.80q is not %s", value, want.what)
	}
	return valid
}

// checkIfGiven is check for a value that may be left out. It then returns false.
func (r *resolver) checkIfGiven(want format, path *diag.Path, value string) bool {
	return value != "" && r.check(want, path, value)
}

var (
	// dnsLabel is a name that becomes a namespace, a label value or a folder.
	dnsLabel = format{passes(validation.IsDNS1123Label), "a valid name",
		"use 1 to 63 lower-case letters, digits and '-', with a letter or digit at each end"}
	objectName = format{passes(validation.IsDNS1123Subdomain), "a valid object name",
		"use lower-case letters, digits, '-' and '.'"}
	labelValue = format{passes(validation.IsValidLabelValue), "a valid label value",
		"use at most 63 letters, digits, '-', '_' and '.'"}
	metadataKey = format{passes(validation.IsQualifiedName), "a valid key", "write it as name or example.com/name"}
	imageName   = format{isImage, "an image name", "write it as registry.example.com/name:tag"}
	imagePrefix = format{isImagePrefix, "the beginning of an image name",
		"write it as registry.example.com/path, with no scheme, tag or trailing slash"}
	rootPrefix   = format{IsEtcdPrefix, "a valid prefix", EtcdPrefixRule}
	fluxInterval = format{isFluxInterval, "a length of time", "write it like 10m or 1h30m"}

	imageTag        = matching(`^\w[\w.-]{0,127}$`, "an image tag", `"1.17.1"`)
	flagName        = matching(`^--?[A-Za-z][\w.-]*$`, "a flag", "--watch-namespace, with its dashes and no value")
	variableName    = matching(`^[A-Za-z_][\w.-]*$`, "a variable's name", "WATCH_NAMESPACE")
	settingName     = format{variableName.isValid, "a setting's name", "write it like watched.namespaces"}
	customResource  = matching(`^[a-z0-9]+(\.[a-z0-9][a-z0-9.-]*)?$`, "one whole resource", "widgets.example.com")
	clusterResource = format{customResource.isValid, "one whole resource",
		"write it like nodes or storageclasses.storage.k8s.io"}
	namePrefix  = matching(`^[a-z][a-z0-9-]{0,29}$`, "the beginning of a name", "widgets-")
	literalPath = matching(`^/[\w./-]*$`, "one exact path", "/metrics")
	kindName    = matching(`^[A-Z][A-Za-z0-9]*$`, "a kind", "ClusterIssuer")
	// The name goes into a template of External Secrets, which must find nothing to act on.
	etcdUserName = matching(`^[A-Za-z0-9._@:-]{1,128}$`, "a user name", "modelmesh")

	// These values end up in an ApplicationSet's template and glob, and in objects
	// that Flux may substitute variables in, so they hold no braces or wildcards.
	plainName     = regexp.MustCompile(`^[^\x00-\x1f{}*?\[\]\\]+$`)
	clusterName   = format{plainName.MatchString, "a cluster's name", "write it like prod-eu"}
	revision      = matching(`^[^\s{}*?\[\]\\]+$`, "a branch, tag or commit", "main")
	repositoryURL = format{revision.isValid, "a repository's URL", "write it like https://git.example.com/fleet.git"}
	serverURL     = matching(`^https?://[^\s{}*?\\]+$`, "an API server's URL", v1alpha1.LocalCluster)
)

func matching(pattern, what, example string) format {
	return format{regexp.MustCompile(pattern).MatchString, what, "write it like " + example}
}

func passes(validate func(string) []string) func(string) bool {
	return func(text string) bool { return len(validate(text)) == 0 }
}

func isImage(image string) bool {
	_, err := reference.ParseNormalizedNamed(image)
	return err == nil
}

func isImagePrefix(prefix string) bool {
	_, err := reference.WithName(prefix + "/image")
	return err == nil
}

// fluxDuration is narrower than time.ParseDuration, as Flux's CRD is.
var fluxDuration = regexp.MustCompile(`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`)

func isFluxInterval(text string) bool {
	interval, err := time.ParseDuration(text)
	return err == nil && interval > 0 && fluxDuration.MatchString(text)
}
