package page

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"intutic-gate/internal/server/ledger"
)

// series lists the parts of a bar from the bottom up, so that refusals share a baseline.
var series = [...]eventOutcome{{"bad", "blocked"}, {"wait", "held"}, {"good", "allowed"}, {"plain", "other"}}

// chart draws the period's events as stacked bars.
func chart(s Search, counts []*ledger.Count) node {
	type tally [len(series)]int
	bars, sums, totals := make([]tally, s.period.bars), make([]int, s.period.bars), tally{}
	for _, n := range counts {
		bar := min(int(n.Hour.Sub(s.Since)/s.period.step), len(bars)-1)
		part := slices.IndexFunc(series[:], func(o eventOutcome) bool { return o.tone == outcomeOf(n.Kind).tone })
		bars[bar][part] += n.Events
		sums[bar] += n.Events
		totals[part] += n.Events
	}
	const height, width, thinnest = 100.0, 10, 1.5
	highest := slices.Max(sums)
	label := func(bar int) string { return s.Since.Add(time.Duration(bar) * s.period.step).Format("2 Jan 15:04 UTC") }
	var shapes, legend group
	for i, bar := range bars {
		top := height + thinnest*float64(len(series))
		for part, events := range bar {
			if events > 0 {
				size := max(thinnest, height*float64(events)/float64(highest))
				top -= size
				shapes = append(shapes, tag("rect."+series[part].tone, tag("title", text(label(i)+": "+number(events)+" "+series[part].word))).
					with("x", strconv.Itoa(i*width+1), "y", fmt.Sprintf("%.1f", top), "width", strconv.Itoa(width-2), "height", fmt.Sprintf("%.1f", size)))
			}
		}
	}
	for part, events := range totals {
		legend = append(legend, tag("li."+series[part].tone, tag("strong", text(number(events))), text(" "+series[part].word)))
	}
	return tag("figure.card",
		tag("ul.legend", legend),
		tag("svg", shapes).with("viewBox", fmt.Sprintf("0 0 %d %.0f", len(bars)*width, height+thinnest*float64(len(series))),
			"preserveAspectRatio", "none", "role", "img", "aria-label", "Events over the period, by outcome"),
		tag("figcaption", muted(label(0)), muted("highest bar: "+number(highest)+" in "+duration(s.period.step)), muted("now")))
}
