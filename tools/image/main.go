// Command image packs Linux binaries of tenantset into one OCI archive, with an image for each architecture.
// It needs no container engine, and the same input gives the same bytes. The images are those of the Dockerfile.
//
//	image -version VERSION -commit COMMIT -time SECONDS -root CHECKOUT -out FILE ARCHITECTURE=BINARY...
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

const binaryInImage = "usr/local/bin/tenantset"

type release struct {
	version, commit, root string
	time                  time.Time
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run() error {
	var r release
	flag.StringVar(&r.version, "version", "", "the version, which is also the image's tag")
	flag.StringVar(&r.commit, "commit", "", "the commit")
	flag.StringVar(&r.root, "root", ".", "the checkout, for the image's other files")
	seconds := flag.Int64("time", 0, "the date of the image and its files, in seconds since 1970")
	out := flag.String("out", "", "the archive to write")
	flag.Parse()
	r.time = time.Unix(*seconds, 0).UTC()
	binaries := map[string]string{}
	for _, arg := range flag.Args() {
		architecture, binary, found := strings.Cut(arg, "=")
		if !found {
			return fmt.Errorf("%q is not ARCHITECTURE=BINARY", arg)
		}
		binaries[architecture] = binary
	}
	if r.version == "" || *out == "" || len(binaries) == 0 {
		return errors.New("needs -version, -out and at least one ARCHITECTURE=BINARY")
	}

	archive := newLayout(r.time)
	for _, architecture := range slices.Sorted(maps.Keys(binaries)) {
		files, err := r.files(binaries[architecture])
		if err != nil {
			return err
		}
		if err := archive.addImage(v1.Platform{OS: "linux", Architecture: architecture}, r.config(), files); err != nil {
			return err
		}
	}
	// A tag cannot hold the plus sign of "+dirty".
	data, err := archive.finish("localhost/tenantset", strings.ReplaceAll(r.version, "+", "-"))
	if err != nil {
		return err
	}
	return os.WriteFile(*out, data, 0o644)
}

func (r release) files(binary string) (map[string]file, error) {
	program, programErr := os.ReadFile(binary)
	passwd, passwdErr := os.ReadFile(filepath.Join(r.root, "image", "passwd"))
	license, licenseErr := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	return map[string]file{
		binaryInImage: {0o755, program}, "etc/passwd": {0o644, passwd}, "LICENSE": {0o644, license},
	}, errors.Join(programErr, passwdErr, licenseErr)
}

func (r release) config() v1.ImageConfig {
	return v1.ImageConfig{
		User:       "65534:65534",
		Env:        []string{"PATH=/usr/local/bin"},
		Entrypoint: []string{"/" + binaryInImage},
		Labels: map[string]string{
			v1.AnnotationTitle:       "tenantset",
			v1.AnnotationDescription: "Expands a TenantSet into isolated ML-serving tenants",
			v1.AnnotationLicenses:    "Apache-2.0",
			v1.AnnotationVersion:     r.version,
			v1.AnnotationRevision:    r.commit,
		},
	}
}
