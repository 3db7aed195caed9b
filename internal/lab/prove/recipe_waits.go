package prove

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/worktree"
)

// This file reads from the diff that a wait only grew. No search can show that, since its delays have a limit too.

const (
	number   = `\b\d[\w.]*`
	timeUnit = `time\.(?:Nano|Micro|Milli)?[sS]econd|time\.Minute`
)

var (
	// plainSleep matches a statement that does nothing but wait for a fixed time.
	plainSleep = regexp.MustCompile(`(?i)^(?:await\s+)?(?:[\w.:]*(?:sleep|delay)\w*[( ]|<-time\.After\(|new Promise\(.*setTimeout)`)
	// timeWord matches a line whose numbers may be lengths of time. jest and vitest take one as a call's last argument.
	timeWord = regexp.MustCompile(`(?i)sleep|delay|time|deadline|wait|pause|interval|duration|second|milli|eventually|join|` +
		`_ms\b|\dms\b|^\s*\}, ?\d`)
	// timer matches a line that sleeps or starts a timer.
	timer = regexp.MustCompile(`(?i)sleep\w*\(|delay\w*\(|set(?:Timeout|Interval)\(|time\.(?:After|Tick|NewTi)|call_later\(|\bTimer\(`)
	// factor matches a number or a unit of time, and amount their product.
	factor = regexp.MustCompile(number + `|` + timeUnit)
	amount = regexp.MustCompile(`(?:(?:` + factor.String() + `)[ *]*)+`)
	// namedAmount matches a statement that only gives an amount a name.
	namedAmount = regexp.MustCompile(`^\s*(?:(?:export|const|let|var)\s+)*\w+[\w:. ]*=\s*` + amount.String() + `;?\s*(?:$|//|#)`)
)

var timeUnits = map[string]time.Duration{
	"time.Nanosecond":  time.Nanosecond,
	"time.Microsecond": time.Microsecond,
	"time.Millisecond": time.Millisecond,
	"time.Second":      time.Second,
	"time.Minute":      time.Minute,
}

func isSleep(line string) bool { return plainSleep.MatchString(strings.TrimSpace(line)) }

// lengthensWait reports whether the change makes a sleep or a timeout longer, and leaves its line as it was otherwise.
func (d diff) lengthensWait() bool {
	for _, c := range d.codeChanges() {
		removed, added := codeOf(c)
		for _, line := range added {
			isFormer := func(old string) bool { return shapeOf(old) == shapeOf(line) && hasGrown(old, line) }
			if timeWord.MatchString(line) && slices.ContainsFunc(removed, isFormer) {
				return true
			}
		}
	}
	return false
}

// takesTimersAway reports whether the lines of some lost delays were all timers, and the change puts no other wait for a time in their place.
// A timer that is gone cannot come late, whereas any other line that is gone may have taken its race elsewhere.
func (d diff) takesTimersAway(lost []recipe.Delay) bool {
	isOtherLine := func(delay recipe.Delay) bool { return !timer.MatchString(delay.Source) }
	addsWait := func(c worktree.Change) bool {
		_, added := codeOf(c)
		return slices.ContainsFunc(added, timeWord.MatchString)
	}
	return len(lost) > 0 && !slices.ContainsFunc(lost, isOtherLine) && !slices.ContainsFunc(d.codeChanges(), addsWait)
}

// shapeOf returns a line without its amounts and its comment.
func shapeOf(line string) string {
	// A sleep that has moved into a loop is polling, and no longer the same wait.
	if !isSleep(line) {
		line = strings.TrimSpace(line)
	}
	return amount.ReplaceAllString(withoutComment(line), "0")
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(strings.ReplaceAll(line, " #", " //"), " //")
	return strings.TrimRight(line, " ")
}

// hasGrown reports whether any amount is larger in the second of two lines of one shape.
func hasGrown(old, now string) bool {
	isNoLarger := func(old, now string) bool { return old == now || valueOf(now) <= valueOf(old) }
	return !slices.EqualFunc(amount.FindAllString(withoutComment(old), -1), amount.FindAllString(withoutComment(now), -1), isNoLarger)
}

// valueOf multiplies an amount's factors. One that cannot be read, such as "5s", makes it NaN, so that any change of it counts.
func valueOf(text string) float64 {
	product := 1.0
	for _, f := range factor.FindAllString(text, -1) {
		value, err := strconv.ParseFloat(strings.ReplaceAll(f, "_", ""), 64)
		if unit, isUnit := timeUnits[f]; isUnit {
			value = float64(unit)
		} else if err != nil {
			return math.NaN()
		}
		product *= value
	}
	return product
}

// onlySleeps reports whether all that the change does is to add or alter sleeps. However long they are, that leaves the race.
func (d diff) onlySleeps() bool { return d.changesOnly(isSleep) }

// onlySleepsOrAmounts also allows for constants, from which a sleep or a timeout may take its length.
func (d diff) onlySleepsOrAmounts() bool {
	return d.changesOnly(func(line string) bool { return isSleep(line) || namedAmount.MatchString(line) })
}

// changesOnly reports whether the change adds some code, and all the lines that it adds or removes are of one kind.
func (d diff) changesOnly(isOfKind func(line string) bool) bool {
	addsCode := false
	for _, c := range d.codeChanges() {
		removed, added := codeOf(c)
		if slices.ContainsFunc(slices.Concat(removed, added), func(line string) bool { return !isOfKind(line) }) {
			return false
		}
		addsCode = addsCode || len(added) > 0
	}
	return addsCode
}
