package operator

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Fate is what became of an object or rule of an install.
type Fate string

// The fates.
const (
	// Copied is in each copy, with only its namespace and names changed.
	Copied Fate = "copied"
	// Shared is installed once for the cluster.
	Shared Fate = "shared"
	// Narrowed is in each copy, and reaches less than it did.
	Narrowed Fate = "narrowed"
	// Dropped is in no output.
	Dropped Fate = "dropped"
	// Added is in each copy and was not in the install.
	Added Fate = "added"
)

// Account says what became of one object of an install, and why.
type Account struct {
	// Object is the kind and name that it has in the install.
	Object string
	Fate   Fate
	Reason string
	// Parts accounts for its rules, subjects or webhooks.
	Parts []Part
}

// Part says what became of one rule, subject or webhook.
type Part struct {
	What   string
	Fate   Fate
	Reason string
}

// record sets an object's fate.
func (c *compiler) record(object *yaml.RNode, fate Fate, reason string) {
	account := c.origins[object].account
	account.Fate, account.Reason = fate, reason
}

func (c *compiler) recordPart(object *yaml.RNode, what string, fate Fate, reason string) {
	account, part := c.origins[object].account, Part{What: what, Fate: fate, Reason: reason}
	if !slices.Contains(account.Parts, part) {
		account.Parts = append(account.Parts, part)
	}
}

// drop takes an object out of the install.
func (c *compiler) drop(object *yaml.RNode, reason string) {
	c.record(object, Dropped, reason)
	c.take(object)
}

// share moves an object to those that the cluster has once.
func (c *compiler) share(object *yaml.RNode, reason string) {
	c.record(object, Shared, reason)
	c.take(object)
	c.shared = append(c.shared, object)
}

// take leaves the old slice as it is, so that a loop over it may go on.
func (c *compiler) take(object *yaml.RNode) {
	if i := slices.Index(c.objects, object); i >= 0 {
		c.objects = slices.Concat(c.objects[:i], c.objects[i+1:])
	}
}

// add puts an object of the engine's making into each copy.
func (c *compiler) add(object *yaml.RNode, reason string) {
	c.admit(object, "")
	c.record(object, Added, reason)
}

func (c *compiler) admit(object *yaml.RNode, place string) {
	account := &Account{Object: refOf(object).String(), Fate: Copied, Reason: "each copy has its own"}
	c.accounts = append(c.accounts, account)
	c.origins[object] = origin{account: account, place: place}
	c.objects = append(c.objects, object)
}

// origin is where an object came from.
type origin struct {
	account *Account
	// place is "file:line", or empty.
	place string
}

// describe names an object as its install does.
func (c *compiler) describe(object *yaml.RNode) string {
	from := c.origins[object]
	if from.place == "" {
		return from.account.Object
	}
	return fmt.Sprintf("%s (%s)", from.account.Object, from.place)
}
