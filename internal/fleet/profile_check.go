package fleet

import (
	"regexp"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

var (
	imageTag     = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	flagName     = regexp.MustCompile(`^--?[A-Za-z][\w.-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	resourceName = regexp.MustCompile(`^[a-z0-9]+(\.[a-z0-9][a-z0-9.-]*)?$`)
	namePrefix   = regexp.MustCompile(`^[a-z][a-z0-9-]{0,29}$`)
)

func (r *resolver) checkVariable(path *diag.Path, name string) {
	r.checkPattern(path, name, variableName, "a variable's name", "WATCH_NAMESPACE")
}

func (r *resolver) checkFlag(path *diag.Path, name string) {
	r.checkPattern(path, name, flagName, "a flag", "--watch-namespace, with its dashes and no value")
}

// checkProfile checks a release's own profile fields. What needs the install is checked when it is compiled.
func (r *resolver) checkProfile(profile v1alpha1.Profile, path *diag.Path) {
	if profile.Watch != nil {
		r.checkWatch(profile.Watch, path.Child("watch"))
	}
	for i, flag := range profile.SetFlags {
		r.checkFlag(path.Child("setFlags").Index(i).Child("name"), flag.Name)
	}
	for i, flag := range profile.RemoveFlags {
		r.checkFlag(path.Child("removeFlags").Index(i), flag)
	}
	for i, variable := range profile.SetEnv {
		r.checkVariable(path.Child("setEnv").Index(i).Child("name"), variable.Name)
	}
	for i, resource := range profile.ClusterReads {
		r.checkPattern(path.Child("clusterReads").Index(i), resource, resourceName,
			"one whole resource", "nodes or storageclasses.storage.k8s.io")
	}
	for i, resource := range profile.CustomResources {
		r.checkPattern(path.Child("customResources").Index(i), resource, resourceName,
			"one whole resource", "widgets.example.com")
	}
	if profile.NamePrefix != "" {
		r.checkPattern(path.Child("namePrefix"), profile.NamePrefix, namePrefix, "the beginning of a name", "widgets-")
	}
	if profile.FenceLabel != "" {
		r.checkKey(path.Child("fenceLabel"), profile.FenceLabel)
	}
	if profile.WebhookCertificate != nil {
		r.checkObjectName(path.Child("webhookCertificate", "secretName"), profile.WebhookCertificate.SecretName)
	}
	if service, at := profile.ConversionService, path.Child("conversionService"); service != nil {
		r.checkLabel(at.Child("namespace"), service.Namespace)
		r.checkLabel(at.Child("name"), service.Name)
		r.checkObjectName(at.Child("certificate"), service.Certificate)
	}
	if profile.Instances != nil {
		r.checkKey(path.Child("instances", "label"), profile.Instances.Label)
		r.checkVariable(path.Child("instances", "env"), profile.Instances.Env)
	}
	for i, option := range profile.Options {
		if (option.When == "") == (option.WhenEnv == "") {
			r.Fail(path.Child("options").Index(i), "set exactly one of when and whenEnv", "needs one condition")
		}
		r.checkLabels(path.Child("options").Index(i).Child("podLabels"), option.PodLabels)
	}
}

func (r *resolver) checkWatch(watch *v1alpha1.Watch, path *diag.Path) {
	if watch.Flag != "" {
		r.checkFlag(path.Child("flag"), watch.Flag)
	}
	if watch.BooleanFlag != "" {
		r.checkFlag(path.Child("booleanFlag"), watch.BooleanFlag)
		if watch.List {
			r.Fail(path.Child("list"), "remove it", "a boolean flag cannot take a list")
		}
	}
	if watch.Env != "" {
		r.checkVariable(path.Child("env"), watch.Env)
	}
	if watch.ConfigMap != nil {
		r.checkPattern(path.Child("configMap", "setting"), watch.ConfigMap.Setting, variableName,
			"a setting's name", "watched.namespaces")
	}
	switches := countSet(watch.Flag != "", watch.BooleanFlag != "", watch.Env != "", watch.ConfigMap != nil)
	if switches != 1 {
		r.Fail(path, "set exactly one of flag, booleanFlag, env and configMap", "has %d switches", switches)
	}
}

var literalPath = regexp.MustCompile(`^/[\w./-]*$`)

// checkPods checks what a release says of its own pods and of its cluster-wide controller.
func (r *resolver) checkPods(profile v1alpha1.Profile, path *diag.Path) {
	if profile.ExternalController != nil {
		r.checkWorkload(*profile.ExternalController, path.Child("externalController"))
	}
	names := r.newNames("pod group")
	for i, group := range profile.Pods {
		at := path.Child("pods").Index(i)
		names.claim(at.Child("name"), group.Name)
		r.checkSelector(at.Child("podLabels"), group.PodLabels)
		if group.LabelKey != "" {
			r.checkLabels(at.Child("labelKey"), map[string]string{group.LabelKey: ""})
		}
		r.checkCount(at.Child("serves"), len(group.Serves), 0)
		for j, served := range group.Serves {
			entry := at.Child("serves").Index(j)
			r.checkCount(entry.Child("ports"), len(served.Ports), 1)
			r.checkCount(entry.Child("to"), len(served.To), 1)
			if served.Path != "" {
				r.checkPattern(entry.Child("path"), served.Path, literalPath, "one exact path", "/metrics")
			}
		}
	}
}
