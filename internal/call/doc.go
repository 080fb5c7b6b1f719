// Package call holds what every other package talks about: a tool call, the
// JSON it arrives as, and the findings and verdict it ends in.
package call
