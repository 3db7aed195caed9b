package analyzer

// A change is the code that a review or a gate judges: a pull request's head or, if pr is 0, a commit.
type change struct {
	pr   int
	head string
	// headUnknown says that a gate was not told its commit, so no batch on record is known to be of it.
	headUnknown bool
}

// ranIn reports whether a batch tested the change.
func (c change) ranIn(b *placedBatch) bool {
	return !c.headUnknown && b.PR == c.pr && b.head() == c.head && b.Side != SideBase
}

// isUnrelatedTo reports whether a batch is neither of the change nor of another head of its
// pull request. Only such batches may vouch for the change's failures.
func (c change) isUnrelatedTo(b *placedBatch) bool {
	sameHead := !c.headUnknown && b.head() == c.head
	samePR := c.pr != 0 && b.pr == c.pr
	return !sameHead && !samePR
}

// batchesOf returns the batches on record that tested a change, and apart from them its mass failures.
// It leaves out provoked batches, whose failures cannot be set against a test's rate.
func (a *Analysis) batchesOf(c change) (counted, massFailures []*placedBatch) {
	for _, b := range a.batches {
		if !c.ranIn(b) || b.isProvoked() {
			continue
		}
		if b.massFailure {
			massFailures = append(massFailures, b)
		} else {
			counted = append(counted, b)
		}
	}
	return counted, massFailures
}
