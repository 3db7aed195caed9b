package view

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// ShortNames cuts each name to about limit letters, and keeps the part that tells it from the others.
// A name that fits is left whole. The results are still other people's text.
func ShortNames(names []string, limit int) []string {
	cuts := make([]cutName, len(names))
	namesWith := map[string]int{}
	for i, name := range names {
		cuts[i] = newCutName(name, limit)
		for _, word := range slices.Compact(slices.Sorted(slices.Values(cuts[i].words))) {
			namesWith[strings.TrimSpace(word)]++
		}
	}
	worth := func(word string) float64 {
		// A word that every name has is worth a little, and one that few have is worth much.
		rarity := 0.1 + math.Log(float64(len(names))/float64(min(namesWith[strings.TrimSpace(word)], len(names))))
		// A tag, such as [Serial], says less of a test than its sentence does.
		if isTag(word) {
			rarity /= 4
		}
		return rarity * float64(letters(word))
	}

	const maxRounds = 4
	short := make([]string, len(names))
	for range maxRounds {
		alike := map[string][]*cutName{}
		for i := range cuts {
			short[i] = cuts[i].cut(limit, worth)
			alike[short[i]] = append(alike[short[i]], &cuts[i])
		}
		if len(alike) == len(names) {
			break
		}
		for _, group := range alike {
			keepFirstDifference(group)
		}
	}
	return short
}

// A cutName is a name in words. Those that are needed stay, whatever else is cut.
type cutName struct {
	words  []string
	needed []bool
}

var (
	// A word is a tag in brackets, or what stands between spaces, slashes and tags.
	wordPattern = regexp.MustCompile(`\[[^\[\]]*\]\s*|[^\s\[/]*[\s/]+|\[?[^\s\[/]+|\[`)
	// A piece is a part of a long word, as camelCase or snake_case marks it.
	piecePattern = regexp.MustCompile(`\d{1,10}|.\p{Ll}{0,12}[\s_.-]?`)
)

func newCutName(name string, limit int) cutName {
	var parts []string
	for _, word := range wordPattern.FindAllString(words.Line(name), -1) {
		if letters(word) > limit*2/3 && !isTag(word) || letters(word) > limit {
			parts = append(parts, piecePattern.FindAllString(word, -1)...)
		} else {
			parts = append(parts, word)
		}
	}
	n := cutName{words: parts, needed: make([]bool, len(parts))}
	// A name that is no sentence ends in its subtest or its parameters.
	if len(parts) > 0 && !strings.Contains(name, " ") {
		n.needed[len(parts)-1] = true
	}
	return n
}

// cut keeps the needed words, and the run of words that is worth most among those that fit beside them.
func (n cutName) cut(limit int, worth func(string) float64) string {
	if whole := strings.Join(n.words, ""); letters(whole) <= limit {
		return whole
	}

	const marks = 2
	room := limit - marks
	worths := make([]float64, len(n.words))
	for i, word := range n.words {
		worths[i] = worth(word)
		if n.needed[i] {
			room -= letters(word) + 1
		}
	}
	from, to := n.bestRun(room, worths)

	var text string
	for i, word := range n.words {
		if n.needed[i] || from <= i && i < to {
			text += word
		} else if !strings.HasSuffix(text, "…") {
			text = strings.TrimRight(text, " ") + "…"
		}
	}
	return text
}

func (n cutName) bestRun(room int, worths []float64) (from, to int) {
	// A later run must be clearly better, since a name is best known by its start.
	const clearly = 1.1
	var best float64
	for start := range n.words {
		end, used, sum := start, 0, 0.0
		for ; end < len(n.words); end++ {
			if !n.needed[end] {
				used += letters(n.words[end])
			}
			if used > room {
				break
			}
			sum += worths[end]
		}
		if sum > best*clearly {
			from, to, best = start, end, sum
		}
	}
	return from, to
}

// keepFirstDifference marks, in names that were cut to the same text, the first word that they do not all share.
func keepFirstDifference(group []*cutName) {
	for at := 0; ; at++ {
		seen := map[string]bool{}
		hasEnded := true
		for _, n := range group {
			if at < len(n.words) {
				seen[n.words[at]] = true
				hasEnded = false
			} else {
				seen[""] = true
			}
		}
		if hasEnded {
			return
		}
		if len(seen) == 1 {
			continue
		}

		for _, n := range group {
			if at < len(n.words) {
				n.needed[at] = true
			}
		}
		return
	}
}

func isTag(word string) bool { return strings.HasPrefix(word, "[") }

func letters(text string) int { return utf8.RuneCountInString(text) }
