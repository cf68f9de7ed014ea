package randomset

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Cases is how many sets the invariants are checked on. Together those sets have every field.
const Cases = 200

// Check runs a property on a fixed seed, so that a failure repeats.
// -rapid.seed chooses another, and -rapid.checks then gives the number of cases.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		setFlag(t, "rapid.seed", "1")
		setFlag(t, "rapid.checks", strconv.Itoa(cases))
	}
	setFlag(t, "rapid.nofailfile", "true")
	rapid.Check(t, property)
}

func setFlag(t *testing.T, name, value string) {
	t.Helper()
	setting := flag.Lookup(name).Value
	before := setting.String()
	if err := setting.Set(value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = setting.Set(before) })
}
