package operator

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	serviceAccountUser   = "system:serviceaccount:"
	serviceAccountsGroup = "system:serviceaccounts:"
)

// asServiceAccount recognises a ServiceAccount that is given by its user name.
func asServiceAccount(subject rbacv1.Subject) rbacv1.Subject {
	account, isAccount := strings.CutPrefix(subject.Name, serviceAccountUser)
	if namespace, name, ok := strings.Cut(account, ":"); ok && isAccount && subject.Kind == rbacv1.UserKind {
		return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
	}
	return subject
}

// isOwnAccount counts any account of the old namespace, since the operator may make
// it later. But an install in kube-system has the cluster's own accounts beside it.
func (s *rbacScoper) isOwnAccount(account rbacv1.Subject) bool {
	return s.isOldNamespace(account.Namespace) &&
		(account.Namespace != "kube-system" || s.hasServiceAccount(account.Namespace, account.Name))
}

// installSubjects keeps the subjects that belong to the install, moved to the copy's namespace.
func (s *rbacScoper) installSubjects(binding *yaml.RNode, subjects []rbacv1.Subject) []rbacv1.Subject {
	var own []rbacv1.Subject
	var others []string
	for _, subject := range subjects {
		subject = asServiceAccount(subject)
		namespace, isGroup := strings.CutPrefix(subject.Name, serviceAccountsGroup)
		switch {
		case subject.Kind == rbacv1.ServiceAccountKind && s.isOwnAccount(subject):
			subject.Namespace = namespacePlaceholder
			if account := find(s.objects, ref{"ServiceAccount", subject.Name}); s.placement[account] == inEachWatched {
				subject.Namespace = herePlaceholder
			}
		case subject.Kind == rbacv1.GroupKind && isGroup && s.isOldNamespace(namespace):
			subject.Name = serviceAccountsGroup + namespacePlaceholder
		default:
			id := manifest.ID{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}
			s.recordPart(binding, "subject "+id.String(), Dropped, "it does not belong to the install")
			others = append(others, id.String())
			continue
		}
		own = append(own, subject)
	}
	if len(own) > 0 && len(others) > 0 {
		s.warnUnlessAccepted("drops subjects of "+s.origins[binding].report.Object, s.sourceAt(),
			"if it needs those rights, bind it under `objects` in spec.defaults or in a tenant; then",
			"%s loses the subject %s, which does not belong to the install", s.describe(binding), strings.Join(others, ", "))
	}
	return own
}

// checkControllersAreBound warns when no binding is left for any controller, whose copies could then do nothing.
func (s *rbacScoper) checkControllersAreBound() {
	var accounts []string
	for _, object := range s.objects {
		if s.isController(object) {
			accounts = append(accounts, serviceAccountOf(object))
		}
	}
	for _, binding := range ofKind(s.objects, "RoleBinding") {
		for _, subject := range manifest.Items(binding.YNode(), "subjects") {
			if manifest.Text(subject, "kind") == rbacv1.GroupKind || slices.Contains(accounts, manifest.Text(subject, "name")) {
				return
			}
		}
	}
	if len(accounts) > 0 && s.Problems.Err() == nil {
		s.Warn(s.sourceAt(), "add its roles and bindings to the source, or correct their subjects with a patch",
			"no binding is for the ServiceAccount %s, so %s would have no rights", accounts[0], s.release.Name)
	}
}

// bindInEachWatched is for an install that has Roles alone, and so watched its own
// namespace. Its controller needs those rights wherever it watches now.
func (s *rbacScoper) bindInEachWatched() {
	isInEachWatched := func(binding *yaml.RNode) bool { return s.placement[binding] == inEachWatched }
	if slices.ContainsFunc(ofKind(s.objects, "RoleBinding"), isInEachWatched) {
		return
	}
	for _, object := range ofKind(s.objects, "Role", "RoleBinding") {
		s.placement[object] = inEachWatched
	}
}
