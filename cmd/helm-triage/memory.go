package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tightenCollectorWhenLarge lets a large heap grow by two fifths between collections instead of doubling.
// Most of it is compressed text, which costs the collector nothing to scan. GOGC overrides this.
func tightenCollectorWhenLarge() {
	const largeHeap, growthPercent = 96 << 20, 40
	if os.Getenv("GOGC") != "" {
		return
	}
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		if metrics.Read(live); live[0].Value.Uint64() > largeHeap {
			debug.SetGCPercent(growthPercent)
		} else {
			tightenCollectorWhenLarge()
		}
	}, struct{}{})
}
