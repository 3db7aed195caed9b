package pages

import (
	"fmt"

	"github.com/flakeodds/flakeodds/analyzer"
	"github.com/flakeodds/flakeodds/internal/incident"
	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

// A chart is an SVG image on the front page.
type chart struct {
	path  string
	title string
	draw  func() string
}

func (h *History) redCommitsChart() chart {
	return chart{
		path:  "charts/red-commits.svg",
		title: "The share of commits that flakes turned red, over time",
		draw:  func() string { return drawRedCommits(h.overview().Periods) },
	}
}

func (h *History) worstTestsChart() chart {
	return chart{
		path:  "charts/worst-tests.svg",
		title: "The failure rates of the worst tests, with their intervals",
		draw:  func() string { return drawWorstTests(h.charted()) },
	}
}

// drawRedCommits draws the share over time as a line, and its interval as a band around that.
func drawRedCommits(periods []analyzer.Period) string {
	const left, right, top, bottom = 48.0, chartWidth - 28.0, 34.0, 154.0
	const dateWidth = 64.0
	c := newCanvas(int(bottom) + 26)
	c.label(fontSize, "Commits turned red by flakes, and the interval")
	if len(periods) < 2 {
		return c.finish()
	}

	high := 0.0
	for _, period := range periods {
		high = max(high, period.Red.High)
	}
	shares := axisUpTo(high)
	y := func(share float64) float64 { return shares.position(share, bottom, top) }
	for _, tick := range shares.ticks() {
		c.gridLine(left, y(tick), right, y(tick))
		c.text(left-8, y(tick)+5, "end", words.Round(tick))
	}

	first := periods[0].Start
	span := periods[len(periods)-1].Start.Sub(first)
	var line, upperEdge, lowerEdge string
	lastDate := -dateWidth
	for _, period := range periods {
		x := left + (right-left)*period.Start.Sub(first).Seconds()/span.Seconds()
		point := func(share float64) string { return fmt.Sprintf("%.0f,%.0f ", x, y(share)) }
		line += point(period.Red.Rate())
		upperEdge += point(period.Red.High)
		// The band's outline goes out along its upper edge, and back along its lower one.
		lowerEdge = point(period.Red.Low) + lowerEdge

		c.dot(x, y(period.Red.Rate()))
		if x-lastDate >= dateWidth {
			c.text(x, bottom+20, "middle", period.Start.Format("2 Jan"))
			lastDate = x
		}
	}
	c.lineInBand(line, upperEdge+lowerEdge)
	return c.finish()
}

// charted returns the problems that get a bar: the costliest flakes that need attention, or else those that are set aside.
func (h *History) charted() []incident.Problem {
	flakes := h.problemsWhere(isPressingFlake)
	if len(flakes) == 0 {
		flakes = h.problemsWhere(func(p incident.Problem) bool { return p.Lead().Status == analyzer.StatusFlaky })
	}
	var problems []incident.Problem
	for _, flake := range flakes[:min(len(flakes), screenRows)] {
		problems = append(problems, flake.Problem)
	}
	return problems
}

// chartLabels names each bar. A chart has no line for the class, so namesakes get the part of their ids that tells them apart.
func chartLabels(problems []incident.Problem) []string {
	const letters = 54
	labels := make([]string, len(problems))
	sharers := map[string][]int{}
	for i, name := range view.ProblemNames(problems, letters) {
		labels[i] = name.Text
		sharers[name.Text] = append(sharers[name.Text], i)
	}

	for _, namesakes := range sharers {
		if len(namesakes) == 1 {
			continue
		}
		var ids []string
		for _, i := range namesakes {
			ids = append(ids, problems[i].Lead().Test.String())
		}
		for at, id := range view.ShortNames(ids, letters) {
			labels[namesakes[at]] = id
		}
	}
	return labels
}

// drawWorstTests draws each problem's rate as a dot, on a bar that spans its interval.
// The name has a line of its own above the bar, since a phone has no room for both side by side.
func drawWorstTests(problems []incident.Problem) string {
	const left, right, top, rowHeight = 14.0, chartWidth - 96.0, 28.0, 46.0
	bottom := top + rowHeight*float64(len(problems))
	c := newCanvas(int(bottom) + 22)
	c.label(fontSize, "Failure rates, and their intervals")

	high := 0.0
	for _, p := range problems {
		high = max(high, p.Lead().Fraction.High)
	}
	shares := axisUpTo(high)
	x := func(share float64) float64 { return shares.position(share, left, right) }
	for _, tick := range shares.ticks() {
		c.dashes(x(tick), top+20, bottom, rowHeight)
		c.text(x(tick), bottom+16, "middle", words.Round(tick))
	}

	for i, label := range chartLabels(problems) {
		f := problems[i].Lead().Fraction
		y := top + rowHeight*float64(i)
		c.label(y+fontSize, label)
		c.horizontalBar(x(f.Low), x(f.High), y+29)
		c.dot(x(f.Rate()), y+29)
		c.text(chartWidth, y+34, "end", view.Count(f))
	}
	return c.finish()
}
