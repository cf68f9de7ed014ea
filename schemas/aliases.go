package schemas

import (
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The API's types.
//
//nolint:revive // Each is documented where it is declared.
type (
	ArgoCD                    = v1alpha1.ArgoCD
	ArgoCDDestination         = v1alpha1.ArgoCDDestination
	Assignment                = v1alpha1.Assignment
	CallerKind                = v1alpha1.CallerKind
	CertManagerCredentials    = v1alpha1.CertManagerCredentials
	Condition                 = v1alpha1.Condition
	ControllerPer             = v1alpha1.ControllerPer
	ConversionService         = v1alpha1.ConversionService
	DedicatedEtcd             = v1alpha1.DedicatedEtcd
	DelegatedField            = v1alpha1.DelegatedField
	DelegatedSettings         = v1alpha1.DelegatedSettings
	Delivery                  = v1alpha1.Delivery
	EtcdChoice                = v1alpha1.EtcdChoice
	EtcdCluster               = v1alpha1.EtcdCluster
	EtcdCredentials           = v1alpha1.EtcdCredentials
	EtcdResources             = v1alpha1.EtcdResources
	EtcdStorage               = v1alpha1.EtcdStorage
	EtcdUsers                 = v1alpha1.EtcdUsers
	ExistingSecretCredentials = v1alpha1.ExistingSecretCredentials
	ExternalSecretCredentials = v1alpha1.ExternalSecretCredentials
	Flux                      = v1alpha1.Flux
	FluxSource                = v1alpha1.FluxSource
	FormerEtcd                = v1alpha1.FormerEtcd
	Images                    = v1alpha1.Images
	Install                   = v1alpha1.Install
	Instances                 = v1alpha1.Instances
	Isolation                 = v1alpha1.Isolation
	IssuerReference           = v1alpha1.IssuerReference
	Knative                   = v1alpha1.Knative
	LocalCalls                = v1alpha1.LocalCalls
	LocalGateway              = v1alpha1.LocalGateway
	Mesh                      = v1alpha1.Mesh
	MeshMode                  = v1alpha1.MeshMode
	Mirror                    = v1alpha1.Mirror
	ModelStore                = v1alpha1.ModelStore
	NameReference             = v1alpha1.NameReference
	Namespace                 = v1alpha1.Namespace
	NamespaceOwner            = v1alpha1.NamespaceOwner
	NamespaceSettings         = v1alpha1.NamespaceSettings
	NetworkSettings           = v1alpha1.NetworkSettings
	ObjectReference           = v1alpha1.ObjectReference
	Operator                  = v1alpha1.Operator
	OperatorChoice            = v1alpha1.OperatorChoice
	Option                    = v1alpha1.Option
	OtherPorts                = v1alpha1.OtherPorts
	Patch                     = v1alpha1.Patch
	PatchTarget               = v1alpha1.PatchTarget
	Platform                  = v1alpha1.Platform
	PodGroup                  = v1alpha1.PodGroup
	Port                      = v1alpha1.Port
	Profile                   = v1alpha1.Profile
	Recipient                 = v1alpha1.Recipient
	Resources                 = v1alpha1.Resources
	Restart                   = v1alpha1.Restart
	Rule                      = v1alpha1.Rule
	Runtime                   = v1alpha1.Runtime
	RuntimeKind               = v1alpha1.RuntimeKind
	Scheduling                = v1alpha1.Scheduling
	SecretKeyReference        = v1alpha1.SecretKeyReference
	SecretStoreReference      = v1alpha1.SecretStoreReference
	ServedPorts               = v1alpha1.ServedPorts
	ServiceAccountReference   = v1alpha1.ServiceAccountReference
	SettingsPlace             = v1alpha1.SettingsPlace
	Share                     = v1alpha1.Share
	State                     = v1alpha1.State
	StoredPassword            = v1alpha1.StoredPassword
	StoredValue               = v1alpha1.StoredValue
	Subject                   = v1alpha1.Subject
	Tenant                    = v1alpha1.Tenant
	TenantDocument            = v1alpha1.TenantDocument
	TenantSet                 = v1alpha1.TenantSet
	TenantSetSpec             = v1alpha1.TenantSetSpec
	TenantSettings            = v1alpha1.TenantSettings
	Tuning                    = v1alpha1.Tuning
	Watch                     = v1alpha1.Watch
	WatchLine                 = v1alpha1.WatchLine
	WebhookCertificate        = v1alpha1.WebhookCertificate
	Workload                  = v1alpha1.Workload
)

// The resolved model.
//
//nolint:revive // Each is documented where it is declared.
type (
	BuiltinProfile    = fleet.BuiltinProfile
	EtcdPlacement     = fleet.EtcdPlacement
	Fleet             = fleet.Fleet
	Release           = fleet.Release
	ResolvedNamespace = fleet.ResolvedNamespace
	ResolvedOperator  = fleet.ResolvedOperator
	ResolvedTenant    = fleet.ResolvedTenant
	ActivatorRoute    = netplan.ActivatorRoute
	Caller            = netplan.Caller
	Grant             = netplan.Grant
	LocalCallPlan     = netplan.LocalCallPlan
	NamedGateway      = netplan.NamedGateway
	Opening           = netplan.Opening
	ResolvedNetwork   = netplan.ResolvedNetwork
)

// The API's constants, and its limits.
const (
	APIVersion          = v1alpha1.APIVersion
	Active              = v1alpha1.Active
	AnyTenant           = v1alpha1.AnyTenant
	Enforced            = v1alpha1.Enforced
	External            = v1alpha1.External
	ExternalUsers       = v1alpha1.ExternalUsers
	Group               = v1alpha1.Group
	Kubernetes          = v1alpha1.Kubernetes
	LocalCluster        = v1alpha1.LocalCluster
	Namespaced          = v1alpha1.Namespaced
	NoLocalCalls        = v1alpha1.NoLocalCalls
	NoMesh              = v1alpha1.NoMesh
	NoRestart           = v1alpha1.NoRestart
	OnOpenShift         = v1alpha1.OnOpenShift
	Open                = v1alpha1.Open
	OpenShift           = v1alpha1.OpenShift
	OtherPortsClosed    = v1alpha1.OtherPortsClosed
	OtherPortsOpen      = v1alpha1.OtherPortsOpen
	OwnTenantBestEffort = v1alpha1.OwnTenantBestEffort
	OwnedByKubeflow     = v1alpha1.OwnedByKubeflow
	OwnedByTenantSet    = v1alpha1.OwnedByTenantSet
	OwnedExternally     = v1alpha1.OwnedExternally
	PerNamespace        = v1alpha1.PerNamespace
	PerTenant           = v1alpha1.PerTenant
	RestartByReloader   = v1alpha1.RestartByReloader
	Retired             = v1alpha1.Retired
	Sidecar             = v1alpha1.Sidecar
	Staged              = v1alpha1.Staged
	TenantKind          = v1alpha1.TenantKind
	TenantSetKind       = v1alpha1.TenantSetKind
	ToActivator         = v1alpha1.ToActivator
	ToAutoscaler        = v1alpha1.ToAutoscaler
	ToGateways          = v1alpha1.ToGateways
	ToKubelet           = v1alpha1.ToKubelet
	ToManagementShares  = v1alpha1.ToManagementShares
	ToMonitoring        = v1alpha1.ToMonitoring
	ToOperator          = v1alpha1.ToOperator
	ToPeers             = v1alpha1.ToPeers
	ToShares            = v1alpha1.ToShares
	UsersByTenantSet    = v1alpha1.UsersByTenantSet
	WithGateway         = v1alpha1.WithGateway
	WithReloader        = v1alpha1.WithReloader
	WithSidecars        = v1alpha1.WithSidecars
	EtcdPrefixRule      = fleet.EtcdPrefixRule
	EtcdSecretName      = fleet.EtcdSecretName
	SafeEtcdVersions    = fleet.SafeEtcdVersions
	MaxTenantSetMiB     = input.MaxTenantSetMiB
	MaxTenants          = input.MaxTenants
	MonitoringIntent    = netplan.MonitoringIntent
)
