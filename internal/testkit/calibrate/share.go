package calibrate

import (
	"math"
	"math/rand/v2"
	"sync"
)

// A Share is how often something happened. Hits may be fractional, where a
// simulation adds a chance in place of a draw.
type Share struct {
	Hits, Of float64
	// squares is the sum of each case's hits squared, from which the sampling error comes.
	squares float64
}

// Percent returns the share from 0 to 100.
func (s Share) Percent() float64 { return 100 * s.Hits / max(s.Of, 1) }

// StandardError returns the sampling error of [Share.Percent], if the cases are independent.
func (s Share) StandardError() float64 {
	cases := max(s.Of, 1)
	mean := s.Hits / cases
	return 100 * math.Sqrt(max(0, s.squares/cases-mean*mean)/cases)
}

func (s *Share) add(other Share) {
	s.Hits += other.Hits
	s.Of += other.Of
	s.squares += other.squares
}

// once returns the share of a single case.
func once(happened bool) Share {
	if happened {
		return byChance(1)
	}
	return byChance(0)
}

// byChance returns the share of a single case that happens with the given chance.
func byChance(chance float64) Share { return Share{Hits: chance, Of: 1, squares: chance * chance} }

func sum(shares []Share) Share {
	var total Share
	for _, s := range shares {
		total.add(s)
	}
	return total
}

// A stream keeps one simulation's random numbers apart from the others'.
// Changing its value changes the figures that docs/method.md quotes.
type stream uint64

const (
	claimStream stream = iota + 1
	quietStream
	retriesStream
	rerunsStream
	repositoryStream
	worseStream
	onsetStream
	remedyStream
)

// forEachSeed calls simulate for the seeds 0 to n−1, in parallel, and returns the results in that
// order. Each call has random numbers of its own, so the results do not depend on the machine.
func forEachSeed[T any](n int, s stream, simulate func(r *rand.Rand, seed int) T) []T {
	const workers = 4
	results := make([]T, n)
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			for seed := first; seed < n; seed += workers {
				results[seed] = simulate(rand.New(rand.NewPCG(uint64(seed), uint64(s))), seed)
			}
		})
	}
	wg.Wait()
	return results
}
