// Package words spells numbers, lists and other people's text the same way in every message.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Number writes n with thousands separators.
func Number(n int) string {
	s := strconv.Itoa(n)
	for at := len(s) - 3; at > 0 && s[at-1] != '-'; at -= 3 {
		s = s[:at] + "," + s[at:]
	}
	return s
}

// Count writes n with a noun, in the plural unless n is 1.
func Count(n int, noun string) string {
	return Number(n) + " " + Choose(n, noun, plural(noun))
}

func plural(noun string) string {
	switch {
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		return noun + "es"
	case strings.HasSuffix(noun, "ry"):
		return strings.TrimSuffix(noun, "y") + "ies"
	default:
		return noun + "s"
	}
}

// Choose returns one if n is 1, and many otherwise.
func Choose(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins at most limit items as "a, b or c", and counts the rest.
func List(items []string, conjunction string, limit int) string {
	if len(items) > limit {
		items = append(items[:limit:limit], Number(len(items)-limit)+" more")
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Percent writes a share with one decimal, or with as many as it takes not to
// round a small share to zero or a large one to 100%.
func Percent(share float64) string {
	p := 100 * share
	switch {
	case p == 0 || p == 100:
		return fmt.Sprintf("%.0f%%", p)
	case p < 0.001:
		return "<0.001%"
	case p < 0.5:
		decimals := 1 - int(math.Floor(math.Log10(p))) // That leaves two significant digits.
		return strconv.FormatFloat(p, 'f', decimals, 64) + "%"
	case p > 99.9:
		return ">99.9%"
	default:
		return fmt.Sprintf("%.1f%%", p)
	}
}

// Round writes a setting, such as a confidence, without a needless decimal.
func Round(share float64) string {
	return strconv.FormatFloat(100*share, 'g', 4, 64) + "%"
}

// Range writes an interval as "8.2–17.2%".
func Range(low, high float64) string {
	return strings.TrimSuffix(Percent(low), "%") + "–" + Percent(high)
}

// About writes a duration as a person would estimate it.
func About(d time.Duration) string {
	switch {
	case d < 45*time.Second:
		return "under a minute"
	case d < 90*time.Second:
		return "about a minute"
	case d < 90*time.Minute:
		return "about " + Count(int(math.Round(d.Minutes())), "minute")
	default:
		return "about " + Count(int(math.Round(d.Hours())), "hour")
	}
}

// Millis writes a number of milliseconds, as in "0.5 ms".
func Millis(ms float64) string {
	return fmt.Sprintf("%.6g ms", ms)
}

// Commit shortens a commit id, and leaves any other label alone.
func Commit(id string) string {
	if len(id) >= 40 {
		return id[:7]
	}
	return id
}

// JoinSome joins the parts that are not empty.
func JoinSome(parts []string, separator string) string {
	var some []string
	for _, p := range parts {
		if p != "" {
			some = append(some, p)
		}
	}
	return strings.Join(some, separator)
}
