// Package queue is the small project whose test reports the demo replays.
package queue

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// A Queue writes items in the background, after a little jitter.
type Queue struct {
	mu      sync.Mutex
	written []string
	writing sync.WaitGroup
}

// Put queues an item.
func (q *Queue) Put(item string) {
	q.writing.Go(func() {
		time.Sleep(rand.N(24 * time.Millisecond))
		q.mu.Lock()
		defer q.mu.Unlock()
		q.written = append(q.written, item)
	})
}

// Wait returns once every item is written.
func (q *Queue) Wait() { q.writing.Wait() }

// Written returns how many items are written so far.
func (q *Queue) Written() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.written)
}

// Send tries a lossy link three times.
func Send() error {
	for range 3 {
		if rand.IntN(100) >= 45 {
			return nil
		}
	}
	return errors.New("dial tcp 127.0.0.1:5672: connection refused")
}

// Parse splits a list of topics.
func Parse(topics string) []string { return strings.Split(topics, ",") }

// Topics returns the distinct topics, in no particular order.
func Topics(all []string) []string {
	seen := map[string]bool{}
	for _, topic := range all {
		seen[topic] = true
	}
	var distinct []string
	for topic := range seen {
		distinct = append(distinct, topic)
	}
	return distinct
}
