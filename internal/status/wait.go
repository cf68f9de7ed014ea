package status

import (
	"context"
	"time"

	"tenantset.dev/tenantset/internal/live"
)

// minPause is the least time between two looks at a cluster.
const minPause = time.Second

// Wait checks again and again, until all is ready or the time is up, and returns the last report. It ends at once if
// the user lacks a right. A look that has begun is finished, so that the report is whole.
func Wait(
	ctx context.Context, client *live.Client, expected *Expected, limit time.Duration, progress func(*Report),
) *Report {
	deadline := time.Now().Add(limit)
	for {
		started := time.Now()
		report := Check(ctx, client, expected)
		left := time.Until(deadline)
		if report.Result == Ready || report.isRefused || left <= 0 {
			return report
		}
		progress(report)
		select {
		case <-ctx.Done():
			return report
		// A large cluster is left alone for twice as long as it was read.
		case <-time.After(min(left, max(minPause, 2*time.Since(started)))):
		}
	}
}
