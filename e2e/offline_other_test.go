//go:build !linux

package e2e

import "testing"

// offline runs test as it is: only Linux has network namespaces.
func offline(_ *testing.T, _ string, test func()) { test() }
