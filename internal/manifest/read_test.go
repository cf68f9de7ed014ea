package manifest_test

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"tenantset.dev/tenantset/internal/manifest"
)

func TestAStreamPastTheLimitTakesLittleMoreMemoryThanTheLimit(t *testing.T) {
	const limit = 32 << 20
	stream := bytes.Repeat([]byte("abc"), limit)
	data, err := manifest.ReadAll("", bytes.NewReader(stream[:limit]), limit)
	if err != nil || !bytes.Equal(data, stream[:limit]) {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = manifest.ReadAll("", bytes.NewReader(stream), limit)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > limit*3/2 {
		t.Errorf("past the limit: %d bytes taken, %v", taken, err)
	}
}

func TestAFileOnStandardInputIsRefusedUnread(t *testing.T) {
	const size = 2 << 20
	file, err := fstest.MapFS{"dump": {Data: make([]byte, size)}}.Open("dump")
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = manifest.ReadFile(manifest.Stdin, file, size/2)
	if err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("got %v", err)
	}
	if unread, _ := io.Copy(io.Discard, file); unread != size {
		t.Errorf("%d bytes were read first", size-unread)
	}
}
