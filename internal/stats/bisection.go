package stats

import (
	"math"
	"slices"
)

const (
	// ratePrior is both parameters of the Beta prior on the old rate and on the new one.
	ratePrior = 0.5
	// noChangePrior is the prior probability that the rate is the same at every node.
	noChangePrior = 0.1
	// recordDoubt is the share of the prior that ignores an earlier record, so that trials can overrule a misleading one.
	recordDoubt = 0.02
	// maxRecordShare is the most that a record gives one node, so that no record settles a search without trials.
	maxRecordShare = 0.5
)

// A Bisection is a posterior over the culprit: the node of a graph at which a failure rate changed.
//
// The culprit and its descendants fail at one unknown rate, and all other nodes at another. Parents are numbered before
// their children. Node 0 is the old end, and counts as an ancestor of every node. As the culprit, it stands for no change at all.
type Bisection struct {
	// ancestors holds each node's ancestors, with the node itself.
	ancestors [][]span
	// weights holds each node's probability of being the culprit.
	weights []float64
	// after holds, for each node, the trials of that node and its descendants.
	after []Count
	total Count
	own   []Count
	// skipped marks the nodes that cannot be tried, and usable estimates each node's chance that it can.
	skipped []bool
	usable  []float64
	// groups gives the same number to the nodes that no trial can tell apart. It is the number of one of them.
	groups []int
}

// A span is the nodes from start up to, but not including, end. A history without merges needs one span for each node.
type span struct{ start, end int }

// NewBisection starts a search, given the parents of each of at least two nodes.
func NewBisection(parents [][]int) *Bisection {
	n := len(parents)
	b := &Bisection{
		ancestors: make([][]span, n),
		weights:   slices.Repeat([]float64{(1 - noChangePrior) / float64(n-1)}, n),
		after:     make([]Count, n),
		own:       make([]Count, n),
		skipped:   make([]bool, n),
		usable:    slices.Repeat([]float64{1}, n),
		groups:    make([]int, n),
	}
	b.weights[0] = noChangePrior

	for node := range parents {
		spans := []span{{0, 1}, {node, node + 1}}
		for _, parent := range parents[node] {
			spans = append(spans, b.ancestors[parent]...)
		}
		b.ancestors[node] = joinSpans(spans)
		b.groups[node] = node
	}
	return b
}

func joinSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	joined := []span{spans[0]}
	for _, s := range spans[1:] {
		last := &joined[len(joined)-1]
		if s.start <= last.end {
			last.end = max(last.end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// UseRecord sets the prior from each node's trials elsewhere. Call it before any trial is added.
// The record's rates may differ from ours, so its counts only weigh the nodes, and are then forgotten.
func (b *Bisection) UseRecord(record []Count) {
	var total Count
	after := make([]Count, len(record))
	for node, count := range record {
		total = total.Plus(count)
		b.addToAncestors(after, node, count)
	}

	fits := make([]float64, len(after))
	for node, count := range after {
		fits[node] = logEvidence(count) + logEvidence(without(total, count))
	}
	best := slices.Max(fits)
	for node := range fits {
		fits[node] = b.weights[node] * math.Exp(fits[node]-best) * chanceOfRise(without(total, after[node]), after[node])
	}
	normalize(fits)

	doubt := max(recordDoubt, 1-maxRecordShare/slices.Max(fits))
	for node := range fits {
		b.weights[node] = (1-doubt)*fits[node] + doubt*b.weights[node]
	}
}

// Add updates the posterior with one trial of a node.
func (b *Bisection) Add(node int, failed bool) {
	trial := Count{Trials: 1}
	if failed {
		trial.Failed = 1
	}

	for culprit, after := range b.after {
		alike := after
		if !b.descends(node, culprit) {
			alike = without(b.total, after)
		}
		chance := expectedRate(alike)
		if !failed {
			chance = 1 - chance
		}
		// The floor lets a node recover, where a weight of zero could not.
		b.weights[culprit] = max(b.weights[culprit]*chance, 1e-200)
	}
	normalize(b.weights)

	b.addToAncestors(b.after, node, trial)
	b.total = b.total.Plus(trial)
	b.own[node] = b.own[node].Plus(trial)
	b.usable[node] = 1
}

// Skip says that a node cannot be tried. It may still be the culprit.
func (b *Bisection) Skip(node int) {
	b.skipped[node] = true
	// Broken nodes come in runs, so the search is steered away from the untried ones nearby.
	for other := range b.usable {
		if b.own[other].Trials == 0 {
			distance := math.Abs(float64(other - node))
			b.usable[other] *= distance / (distance + 1)
		}
	}

	// Two nodes cannot be told apart if the same usable nodes descend from both.
	groupOf := map[string]int{}
	for culprit, isSkipped := range b.skipped {
		if !isSkipped {
			continue
		}
		witnesses := b.witnessesOf(culprit)
		first := slices.Index(witnesses, 1)
		if _, isKnown := groupOf[string(witnesses)]; !isKnown {
			groupOf[string(witnesses)] = culprit
			if first >= 0 && slices.Equal(witnesses, b.witnessesOf(first)) {
				groupOf[string(witnesses)] = first
			}
		}
		b.groups[culprit] = groupOf[string(witnesses)]
	}
}

// witnessesOf marks with a 1 each node that can be tried, and that would have the new rate if this were the culprit.
func (b *Bisection) witnessesOf(culprit int) []byte {
	marks := make([]byte, len(b.skipped))
	for node := culprit; node < len(marks); node++ {
		if !b.skipped[node] && b.descends(node, culprit) {
			marks[node] = 1
		}
	}
	return marks
}

// Gains returns, for each node, the mutual information between the culprit and one more trial of that node.
// It is discounted by the chance that the node cannot be tried.
func (b *Bisection) Gains() []float64 {
	// A forecast sums, over some culprits, the weighted chance of a failure and the weighted entropy of that chance.
	type forecast struct{ rate, entropy float64 }
	var ifOld, oldOne, newOne forecast
	// changes[i] is what the culprits below i add to the forecast of a node that descends from them.
	changes := make([]forecast, len(b.weights)+1)
	for culprit, weight := range b.weights {
		// Most neighbours have the same counts, and logarithms are the main cost.
		if culprit == 0 || b.after[culprit] != b.after[culprit-1] {
			oldOne.rate = expectedRate(without(b.total, b.after[culprit]))
			oldOne.entropy = entropy(oldOne.rate)
			newOne.rate = expectedRate(b.after[culprit])
			newOne.entropy = entropy(newOne.rate)
		}
		ifOld.rate += weight * oldOne.rate
		ifOld.entropy += weight * oldOne.entropy
		changes[culprit+1].rate = changes[culprit].rate + weight*(newOne.rate-oldOne.rate)
		changes[culprit+1].entropy = changes[culprit].entropy + weight*(newOne.entropy-oldOne.entropy)
	}

	gains := make([]float64, len(b.weights))
	for node, spans := range b.ancestors {
		f := ifOld
		for _, s := range spans {
			f.rate += changes[s.end].rate - changes[s.start].rate
			f.entropy += changes[s.end].entropy - changes[s.start].entropy
		}
		// The floor keeps rounding from putting a usable node behind a skipped one.
		gains[node] = b.usable[node] * max(entropy(f.rate)-f.entropy, 1e-15)
	}
	return gains
}

// Leader returns the likeliest group of nodes that no trial can tell apart, and its probability.
// Unless nodes were skipped, the group is one node.
func (b *Bisection) Leader() (nodes []int, probability float64) {
	sums := make([]float64, len(b.weights))
	for node, weight := range b.weights {
		sums[b.groups[node]] += weight
	}
	probability = slices.Max(sums)
	leader := slices.Index(sums, probability)

	for node, group := range b.groups {
		if group == leader {
			nodes = append(nodes, node)
		}
	}
	return nodes, probability
}

// Probability returns the probability that a node is the culprit.
func (b *Bisection) Probability(node int) float64 { return b.weights[node] }

// Trials returns the trials of one node.
func (b *Bisection) Trials(node int) Count { return b.own[node] }

// Split returns the trials of the nodes that lack a culprit, and of those that have it.
func (b *Bisection) Split(culprit int) (before, after Count) {
	return without(b.total, b.after[culprit]), b.after[culprit]
}

func (b *Bisection) descends(node, ancestor int) bool {
	for _, s := range b.ancestors[node] {
		if ancestor < s.end {
			return ancestor >= s.start
		}
	}
	return false
}

func (b *Bisection) addToAncestors(counts []Count, node int, count Count) {
	for _, s := range b.ancestors[node] {
		for ancestor := s.start; ancestor < s.end; ancestor++ {
			counts[ancestor] = counts[ancestor].Plus(count)
		}
	}
}

func without(whole, part Count) Count {
	return Count{Failed: whole.Failed - part.Failed, Trials: whole.Trials - part.Trials}
}

func expectedRate(c Count) float64 { return (c.Failed + ratePrior) / (c.Trials + 2*ratePrior) }

// chanceOfRise returns about how likely it is that the rate behind some later trials is above that behind earlier ones.
// A search is for the commit that brought a flake in, so a record in which the rate falls at a node speaks against that node.
func chanceOfRise(before, after Count) float64 {
	variance := func(c Count) float64 { return expectedRate(c) * (1 - expectedRate(c)) / (c.Trials + 2*ratePrior + 1) }
	z := (expectedRate(after) - expectedRate(before)) / math.Sqrt(variance(before)+variance(after))
	return math.Erfc(-z/math.Sqrt2) / 2
}

// logEvidence is the logarithm of the chance of some trials at one unknown rate, but for a constant.
func logEvidence(c Count) float64 {
	failed, _ := math.Lgamma(c.Failed + ratePrior)
	passed, _ := math.Lgamma(c.Trials - c.Failed + ratePrior)
	all, _ := math.Lgamma(c.Trials + 2*ratePrior)
	return failed + passed - all
}

func entropy(p float64) float64 { return -p*math.Log(p) - (1-p)*math.Log(1-p) }

func normalize(weights []float64) {
	sum := 0.0
	for _, weight := range weights {
		sum += weight
	}
	for i := range weights {
		weights[i] /= sum
	}
}
