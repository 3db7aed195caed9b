// Package node applies treatments to the tests of Node's runners.
package node

import "github.com/flakeodds/flakeodds/internal/lab/provoke/adapter"

// New returns the adapter for a subject.
func New(s adapter.Subject) (adapter.Adapter, error) { return adapter.Plain{Subject: s}, nil }
