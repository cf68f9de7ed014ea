package manifest_test

import (
	"bytes"
	"runtime"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
)

func TestAStreamPastTheLimitTakesLittleMoreMemoryThanTheLimit(t *testing.T) {
	const limit = 32 << 20
	stream := bytes.Repeat([]byte("abc"), limit)
	if data, err := manifest.ReadAll("", bytes.NewReader(stream[:limit]), limit); err != nil || !bytes.Equal(data, stream[:limit]) {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := manifest.ReadAll("", bytes.NewReader(stream), limit)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > limit*3/2 {
		t.Errorf("past the limit: %d bytes taken, %v", taken, err)
	}
}
