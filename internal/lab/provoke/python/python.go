// Package python applies treatments to pytest's tests.
package python

import "github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"

// New returns the adapter for a subject.
func New(s adapter.Subject) (adapter.Adapter, error) { return adapter.Plain{Subject: s}, nil }
