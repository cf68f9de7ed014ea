package cli

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
)

// etcdFlags is what the etcd commands share. No flag takes a password.
type etcdFlags struct {
	adminDir string
	config   etcd.Config

	cluster, passwordsDir string
	only                  []string

	owner        etcd.Owner
	tenant       etcd.Tenant
	passwordFile string

	diag.Collector
}

// add gives a command the flags, and has it run on the targets that they and its PATH select.
func (f *etcdFlags) add(command *cobra.Command, run func([]etcd.Target) error) {
	command.Args = cobra.MaximumNArgs(1)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := f.targets(cmd, args)
		if err != nil {
			return err
		}
		return run(targets)
	}
	flags := command.Flags()
	flags.StringVar(&f.adminDir, "admin-dir",
		"", "a `folder` with a file for each key of etcd's admin Secret; for several etcds, give each a subfolder")
	flags.StringSliceVar(&f.config.Endpoints, "endpoints", nil,
		"etcd's client `URLs`; with PATH, they replace the endpoints in spec.etcd")
	f.addConnection(command)
	flags.StringVar(&f.cluster, "cluster", "", "with PATH: only the entry of spec.etcd with this `name`")
	flags.StringSliceVar(&f.only, "only", nil, "with PATH: only these `tenants`")
	flags.StringVar(&f.owner.ClusterID, "cluster-id", "",
		"the Kubernetes cluster: with PATH, a `name` from spec.clusters; without, the TenantSet's clusterID")
	flags.StringVar(&f.owner.Set, "set", "", "without PATH: the TenantSet's `name`")
	flags.StringVar(&f.owner.RenamedFrom, "renamed-from",
		"", "without PATH: the TenantSet's earlier `name`, if it was renamed")
	flags.StringVar(&f.tenant.Namespace, "namespace", "", "without PATH: the namespace")
	flags.StringVar(&f.tenant.Prefix, "prefix", "", "without PATH: the namespace's whole root_prefix")
}

func (f *etcdFlags) addConnection(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.config.ServerName, "server-name", "",
		"the `name` in the servers' certificates, if it differs from the endpoints' host names")
	flags.DurationVar(&f.config.Timeout, "timeout", 30*time.Second,
		"how long to wait whenever etcd does not answer")
}

// addWanted adds the flags that describe access, which revoke has no use for.
func (f *etcdFlags) addWanted(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.passwordsDir, "passwords-dir", "",
		"with PATH: a `folder` with a password file for each namespace, named as the namespace")
	flags.StringVar(&f.passwordFile, "password-file",
		"", "without PATH: a `file` with the user's password; omit it if the user logs in with a certificate")
	flags.BoolVar(&f.tenant.Adopt, "adopt", false,
		"without PATH: use the prefix even if it already holds keys, or another role has access to it")
}

func flagPath(name string) *diag.Path { return diag.NewPath("--" + name) }

// targets checks all of the input before anything is sent to any etcd.
func (f *etcdFlags) targets(cmd *cobra.Command, args []string) ([]etcd.Target, error) {
	misplaced, message := []string{"cluster", "only", "passwords-dir"}, "needs a PATH"
	if len(args) > 0 {
		misplaced = []string{"set", "renamed-from", "namespace", "prefix", "password-file", "adopt"}
		message = "cannot be used with a PATH, since the TenantSet provides this value"
	}
	for _, flag := range misplaced {
		if cmd.Flags().Changed(flag) {
			f.Fail(flagPath(flag), "leave it out", "%s", message)
		}
	}
	// An unset variable in a script must not widen a run to every tenant, or send it to another etcd.
	for _, flag := range []string{"endpoints", "cluster", "cluster-id", "only"} {
		if given := cmd.Flags().Lookup(flag); given.Changed && strings.Trim(given.Value.String(), "[]") == "" {
			f.Fail(flagPath(flag), "give a value, or leave it out", "is empty")
		}
	}
	f.checkConnection()
	if len(args) == 0 {
		target := f.namespaceTarget()
		return []etcd.Target{target}, f.Problems.Err()
	}
	choice := fleet.Choice{Name: f.owner.ClusterID, Way: "--cluster-id", One: true}
	resolved, err := render.LoadAt(args[0], cmd.InOrStdin(), choice).One()
	if err != nil {
		return nil, append(f.Problems, diag.ProblemsOf(err)...)
	}
	targets := f.fleetTargets(resolved)
	return targets, f.Problems.Err()
}

func (f *etcdFlags) checkConnection() {
	if f.config.Timeout <= 0 {
		f.Fail(flagPath("timeout"), "write it like 30s", "must be above zero")
	}
	if slices.ContainsFunc(f.config.Endpoints, func(endpoint string) bool {
		address, err := url.Parse(endpoint)
		return err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Port() == "" ||
			endpoint != address.Scheme+"://"+address.Host || !strings.HasPrefix(f.config.Endpoints[0], address.Scheme+":")
	}) {
		// The value stays out of the message, since a URL can hold a password.
		f.Fail(flagPath("endpoints"),
			"write each like https://etcd.example.com:2379, with one scheme, a port, and no user or path",
			"is not a list of endpoints")
	}
}

func (f *etcdFlags) namespaceTarget() etcd.Target {
	const required = "is required without a PATH"
	if len(f.config.Endpoints) == 0 {
		f.Fail(flagPath("endpoints"), "give etcd's client URLs", required)
	}
	for _, name := range [][2]string{
		{"cluster-id", f.owner.ClusterID}, {"set", f.owner.Set}, {"namespace", f.tenant.Namespace},
	} {
		if flag, value := name[0], name[1]; value == "" {
			f.Fail(flagPath(flag), "give it as the namespace's Job does", required)
		} else if len(validation.IsDNS1123Label(value)) > 0 {
			f.Fail(flagPath(flag), "use 1 to 63 lower-case letters, digits and '-'", "%.80q is not a valid name", value)
		}
	}
	if f.tenant.Prefix == "" {
		f.Fail(flagPath("prefix"), "give the namespace's root_prefix, such as tenants/fraud", required)
	} else if !fleet.IsEtcdPrefix(f.tenant.Prefix) {
		f.Fail(flagPath("prefix"), fleet.EtcdPrefixRule, "%.80q is not a valid prefix", f.tenant.Prefix)
	}
	tenant, config := f.tenant, f.config
	tenant.Login = etcd.ByCertificate
	if f.passwordFile != "" {
		tenant.Login, tenant.Password = etcd.ByPassword, f.readPassword("password-file", f.passwordFile)
	}
	config.Admin = f.readAdmin(f.adminDir)
	return etcd.Target{Name: "etcd", Config: config, Owner: f.owner, Tenants: []etcd.Tenant{tenant}}
}

func (f *etcdFlags) readAdmin(dir string) etcd.Admin {
	if f.adminDir == "" {
		f.Fail(flagPath("admin-dir"),
			"name a folder with ca.crt, and tls.crt and tls.key or username and password", "is required")
		return etcd.Admin{}
	}
	admin, err := etcd.ReadAdmin(dir)
	if err != nil {
		f.Fail(flagPath("admin-dir"), "", "%v", err)
	}
	return admin
}

func (f *etcdFlags) readPassword(flag, path string) string {
	password, err := etcd.ReadPassword(path)
	if err != nil {
		f.Fail(flagPath(flag), "", "%v", err)
	}
	return password
}
