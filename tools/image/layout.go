package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "crypto/sha256" // go-digest uses it without importing it.
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"testing/fstest"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

const (
	schemaVersion = 2
	// containerdName is the annotation from which containerd and podman take an imported image's full name.
	containerdName = "io.containerd.image.name"
)

type file struct {
	mode fs.FileMode
	data []byte
}

// layout is an OCI image layout in memory.
type layout struct {
	time   time.Time
	files  map[string]file
	images []v1.Descriptor
}

func newLayout(created time.Time) *layout {
	return &layout{time: created, files: map[string]file{}}
}

// addImage adds an image with one layer.
func (l *layout) addImage(platform v1.Platform, config v1.ImageConfig, files map[string]file) error {
	layer, err := l.tar(files)
	if err != nil {
		return err
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err = writer.Write(layer)
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	image := l.addBlob(v1.MediaTypeImageManifest, encode(v1.Manifest{
		Versioned: specs.Versioned{SchemaVersion: schemaVersion},
		MediaType: v1.MediaTypeImageManifest,
		Config: l.addBlob(v1.MediaTypeImageConfig, encode(v1.Image{
			Created: &l.time, Platform: platform, Config: config,
			RootFS:  v1.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(layer)}},
			History: []v1.History{{Created: &l.time, CreatedBy: "make dist"}},
		})),
		Layers: []v1.Descriptor{l.addBlob(v1.MediaTypeImageLayerGzip, compressed.Bytes())},
	}))
	image.Platform = &platform
	l.images = append(l.images, image)
	return nil
}

// finish gives the images one name, and returns the archive.
func (l *layout) finish(repository, tag string) ([]byte, error) {
	all := l.addBlob(v1.MediaTypeImageIndex, index(l.images...))
	all.Annotations = map[string]string{v1.AnnotationRefName: tag, containerdName: repository + ":" + tag}
	l.files[v1.ImageIndexFile] = file{0o644, index(all)}
	l.files[v1.ImageLayoutFile] = file{0o644, encode(v1.ImageLayout{Version: v1.ImageLayoutVersion})}
	return l.tar(l.files)
}

func (l *layout) addBlob(mediaType string, data []byte) v1.Descriptor {
	sum := digest.FromBytes(data)
	l.files[path.Join(v1.ImageBlobsDir, sum.Algorithm().String(), sum.Encoded())] = file{0o644, data}
	return v1.Descriptor{MediaType: mediaType, Digest: sum, Size: int64(len(data))}
}

// tar returns the files and their folders in lexical order, owned by root and dated alike.
func (l *layout) tar(files map[string]file) ([]byte, error) {
	all := fstest.MapFS{}
	for name, f := range files {
		all[name] = &fstest.MapFile{Mode: f.mode, Data: f.data, ModTime: l.time}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			all[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: l.time}
		}
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	err := errors.Join(writer.AddFS(all), writer.Close())
	return archive.Bytes(), err
}

func index(manifests ...v1.Descriptor) []byte {
	return encode(v1.Index{
		Versioned: specs.Versioned{SchemaVersion: schemaVersion}, MediaType: v1.MediaTypeImageIndex, Manifests: manifests,
	})
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		// The specification's types hold nothing that JSON cannot.
		panic(err)
	}
	return data
}
