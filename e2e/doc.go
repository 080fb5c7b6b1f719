// Package e2e tests the built gate inside real coding agents, offline, against a
// scripted model on loopback.
//
// Each agent is one file that fills in a harness and calls testHarness.
// INTUTIC_E2E_GATE names a binary to test in place of a fresh build.
package e2e
