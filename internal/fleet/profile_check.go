package fleet

import (
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkProfile checks a release's own profile fields. What needs the install is checked when it is compiled.
func (r *resolver) checkProfile(profile v1alpha1.Profile, path *diag.Path) {
	if profile.Watch != nil {
		r.checkWatch(profile.Watch, path.Child("watch"))
	}
	for i, flag := range profile.SetFlags {
		r.check(flagName, path.Child("setFlags").Index(i).Child("name"), flag.Name)
	}
	for i, flag := range profile.RemoveFlags {
		r.check(flagName, path.Child("removeFlags").Index(i), flag)
	}
	for i, variable := range profile.SetEnv {
		r.check(variableName, path.Child("setEnv").Index(i).Child("name"), variable.Name)
	}
	for i, resource := range profile.ClusterReads {
		r.check(clusterResource, path.Child("clusterReads").Index(i), resource)
	}
	for i, resource := range profile.CustomResources {
		r.check(customResource, path.Child("customResources").Index(i), resource)
	}
	r.checkIfGiven(namePrefix, path.Child("namePrefix"), profile.NamePrefix)
	if profile.FenceLabel != "" {
		r.checkKey(path.Child("fenceLabel"), profile.FenceLabel)
	}
	if profile.WebhookCertificate != nil {
		r.check(objectName, path.Child("webhookCertificate", "secretName"), profile.WebhookCertificate.SecretName)
	}
	if service, at := profile.ConversionService, path.Child("conversionService"); service != nil {
		r.check(dnsLabel, at.Child("namespace"), service.Namespace)
		r.check(dnsLabel, at.Child("name"), service.Name)
		r.check(objectName, at.Child("certificate"), service.Certificate)
	}
	if profile.Instances != nil {
		r.checkKey(path.Child("instances", "label"), profile.Instances.Label)
		r.check(variableName, path.Child("instances", "env"), profile.Instances.Env)
	}
	for i, option := range profile.Options {
		if (option.When == "") == (option.WhenEnv == "") {
			r.Fail(path.Child("options").Index(i), "set exactly one of when and whenEnv", "needs one condition")
		}
		r.checkLabels(path.Child("options").Index(i).Child("podLabels"), option.PodLabels)
		r.checkOption(path.Child("options").Index(i), option)
	}
}

func (r *resolver) checkWatch(watch *v1alpha1.Watch, path *diag.Path) {
	r.checkIfGiven(flagName, path.Child("flag"), watch.Flag)
	r.checkIfGiven(flagName, path.Child("booleanFlag"), watch.BooleanFlag)
	if watch.BooleanFlag != "" && watch.List {
		r.Fail(path.Child("list"), "remove it", "a boolean flag cannot take a list")
	}
	r.checkIfGiven(variableName, path.Child("env"), watch.Env)
	if watch.ConfigMap != nil {
		r.check(settingName, path.Child("configMap", "setting"), watch.ConfigMap.Setting)
	}
	switches := countSet(watch.Flag != "", watch.BooleanFlag != "", watch.Env != "", watch.ConfigMap != nil)
	if switches != 1 {
		r.Fail(path, "set exactly one of flag, booleanFlag, env and configMap", "has %d switches", switches)
	}
}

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
		if group.PlaintextExcept != nil {
			r.checkCount(at.Child("plaintextExcept"), len(group.PlaintextExcept), 1)
		}
		r.checkCount(at.Child("serves"), len(group.Serves), 0)
		for j, served := range group.Serves {
			entry := at.Child("serves").Index(j)
			r.checkCount(entry.Child("ports"), len(served.Ports), 1)
			r.checkCount(entry.Child("to"), len(served.To), 1)
			r.checkIfGiven(literalPath, entry.Child("path"), served.Path)
		}
	}
}
