package pages

import (
	"fmt"
	"html"
	"math"
	"strings"
	"unicode"

	"github.com/flakeodds/flakeodds/internal/output/words"
)

// An image cannot see the page's theme, so these colours read well on white and on GitHub's dark background.
const (
	inkColour  = "#768390"
	dataColour = "#e5534b"
)

// A phone shrinks a chart of this width only a little, so that its text is still about 12 px high.
const (
	chartWidth = 420
	fontSize   = 14
)

// A canvas is an SVG image that is being drawn.
type canvas struct {
	strings.Builder
}

func newCanvas(height int) *canvas {
	c := &canvas{}
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d"`, chartWidth, height)
	fmt.Fprintf(c, ` font-family="sans-serif" font-size="%d" fill="%s">`+"\n", fontSize, inkColour)
	return c
}

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(words.Line(text)))
}

// label writes other people's text from the left edge. If it would not fit, its letters are squeezed.
func (c *canvas) label(y float64, text string) {
	text = words.Line(text)
	var squeeze string
	if widthOf(text) > chartWidth {
		squeeze = fmt.Sprintf(` textLength="%d" lengthAdjust="spacingAndGlyphs"`, chartWidth)
	}
	fmt.Fprintf(c, `<text y="%.0f"%s>%s</text>`+"\n", y, squeeze, html.EscapeString(text))
}

// widthOf estimates a text's width in a broad font, since the reader's font is not known.
func widthOf(text string) float64 {
	const firstFullWidth = '\u2e80'
	var ems float64
	for _, letter := range text {
		switch {
		case letter >= firstFullWidth, strings.ContainsRune("mwMW…@%", letter):
			ems++
		case strings.ContainsRune(" fijlrtI.,:;/[]()'-", letter):
			ems += 0.36
		case unicode.IsUpper(letter):
			ems += 0.72
		default:
			ems += 0.63
		}
	}
	return ems * fontSize
}

func (c *canvas) gridLine(x1, y1, x2, y2 float64) {
	fmt.Fprintf(c, `<path d="M%.0f %.0fL%.0f %.0f" stroke="%s" opacity=".3"/>`+"\n", x1, y1, x2, y2, inkColour)
}

// dashes draws an upright grid line that has one dash in each row, so that it crosses the bars and not the names.
func (c *canvas) dashes(x, top, bottom, rowHeight float64) {
	const length = 18
	fmt.Fprintf(c, `<path d="M%.0f %.0fV%.0f" stroke="%s" stroke-dasharray="%d %.0f" opacity=".4"/>`+"\n",
		x, top, bottom, inkColour, length, rowHeight-length)
}

func (c *canvas) dot(x, y float64) {
	fmt.Fprintf(c, `<circle cx="%.0f" cy="%.0f" r="4" fill="%s"/>`+"\n", x, y, dataColour)
}

func (c *canvas) horizontalBar(x1, x2, y float64) {
	fmt.Fprintf(c, `<path d="M%.0f %.0fH%.0f" stroke="%s" stroke-width="8" stroke-linecap="round" opacity=".35"/>`+"\n", x1, y, x2, dataColour)
}

// lineInBand draws a line over a shaded area. Both are lists of points in SVG's form.
func (c *canvas) lineInBand(line, band string) {
	fmt.Fprintf(c, `<polygon points="%s" fill="%s" opacity=".18"/>`, band, dataColour)
	fmt.Fprintf(c, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+"\n", line, dataColour)
}

func (c *canvas) finish() string {
	return c.String() + "</svg>\n"
}

// An axis shows shares from 0 upward, in round steps.
type axis struct {
	step  float64
	steps int
}

// axisUpTo returns an axis that reaches high in about five steps.
func axisUpTo(high float64) axis {
	step := 0.25
	for _, round := range []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1} {
		if high <= 5*round {
			step = round
			break
		}
	}
	// The small allowance keeps a value that lies on a step from adding another.
	return axis{step: step, steps: max(1, int(math.Ceil(high/step-1e-9)))}
}

func (a axis) ticks() []float64 {
	ticks := make([]float64, a.steps+1)
	for i := range ticks {
		ticks[i] = a.step * float64(i)
	}
	return ticks
}

// position returns where a share lies, on an axis that is drawn from start to end.
func (a axis) position(share, start, end float64) float64 {
	return start + (end-start)*share/(a.step*float64(a.steps))
}

// badge draws the number of flaky tests, for a README.
func badge(flaky int) string {
	const labelWidth = 70
	value := words.Number(flaky)
	valueWidth := 14 + 7*len(value)
	colour := "#bf4b00"
	if flaky == 0 {
		colour = "#1a7f37"
	}

	var svg strings.Builder
	width := labelWidth + valueWidth
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img" aria-label="flaky tests: %s">`, width, value)
	fmt.Fprintf(&svg, `<rect width="%d" height="20" rx="3" fill="#555"/>`, width)
	fmt.Fprintf(&svg, `<rect x="%d" width="%d" height="20" rx="3" fill="%s"/>`, labelWidth, valueWidth, colour)
	fmt.Fprint(&svg, `<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">`)
	fmt.Fprintf(&svg, `<text x="35" y="14">flaky tests</text><text x="%d" y="14">%s</text>`, labelWidth+valueWidth/2, value)
	fmt.Fprint(&svg, "</g></svg>\n")
	return svg.String()
}
