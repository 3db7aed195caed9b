// Package constructs has each construct that gets a site, and those that must get none.
package constructs

import (
	"context"
	. "slices"
	"sync"
	atom "sync/atomic"
	"time"
)

type queue struct {
	mu    sync.RWMutex
	once  sync.Once
	items chan int
	count atom.Int64
}

func channels(q *queue, out chan<- int) int {
	out <- 1
	v, ok := <-q.items
	var w = <-q.items
	defer close(out)
	for item := range q.items {
		v += item
	}
	for range []int{v, w} {
	}
	if !ok { close(q.items) }
	return <-q.items
}

func locks(q *queue, wg *sync.WaitGroup, cond *sync.Cond) {
	q.mu.Lock(); q.mu.Unlock()
	q.mu.RLock()
	defer q.mu.RUnlock()
	wg.Add(1)
	wg.Done()
	cond.Wait()
	q.once.Do(func() {})
}

func conditions(q *queue, n *int32) int {
	if atom.LoadInt32(n) == 0 {
		return 0
	}
	if *n == 1 {
		return 1
	} else if q.count.Add(1) == 2 {
		return 2
	} else {
	}
	for !q.mu.TryLock() {
	}
	switch q.count.Load() {
	case 1:
		fallthrough
	default:
		panic(<-q.items)
	}
}

func labels(ctx context.Context, q *queue) int {
again:
	q.mu.Lock()
outer:
	select {
	case <-ctx.Done():
		break outer
	case q.items <- 1: goto again
	default:
	}
	select {}
}

func generic[T any](T) {}

func pair() (time.Duration, func()) { return 0, nil }

func goroutines(q *queue, wg *sync.WaitGroup, f func(int64, ...*int), list []int) {
	go func() {}()
	go func(n int) {
		q.items <- n
	}(1)
	go f(1<<len(list), nil)
	go q.mu.
		Unlock()
	go time.AfterFunc(pair())
	go close(q.items)
	go generic(1)
	go Sort(list)
	wg.Go(func() {})
}

func timers(f func(), times []time.Time) time.Duration {
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	<-time.After(1)
	time.AfterFunc(1, f)
	time.AfterFunc(1, func() { _ = ctx })
	time.Sleep(1)
	for _, time := range times {
		_ = time.After(start.Add(start.Sub(time)))
	}
	return time.Since(start)
}
