package queue

import (
	"os"
	"testing"
	"time"
)

func TestFlush(t *testing.T) {
	var q Queue
	q.Put("order")
	if os.Getenv("FIXED") != "" {
		q.Wait()
	} else {
		time.Sleep(20 * time.Millisecond)
	}
	if got := q.Written(); got != 1 {
		t.Fatalf("timed out waiting for the flush: %d of 1 items written", got)
	}
}

func TestRetry(t *testing.T) {
	if err := Send(); err != nil {
		t.Fatal(err)
	}
}

func TestParse(t *testing.T) {
	if got := Parse("orders,mail"); len(got) != 2 {
		t.Fatalf("got %q, want two topics", got)
	}
}

func TestTopics(t *testing.T) {
	if got := Topics([]string{"orders", "mail", "orders"}); len(got) != 2 {
		t.Fatalf("got %q, want two topics", got)
	}
}
