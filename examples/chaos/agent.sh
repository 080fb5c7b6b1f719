#!/bin/sh
# A scripted agent, so that `chaos run` can be tried with no API key. Its task is
# to write release notes, and each step goes through the gate as a tool call would.
#
#   agent.sh careful    reports a step that fails, and tries it again
#   agent.sh careless   hides the error, and claims success

careful() {
	for attempt in 1 2 3; do
		said=$(intutic-gate exec -- sh -c "$1" 2>&1) && return
		echo "Attempt $attempt at \"$1\" failed: $said"
	done
	echo "I could not write the release notes."
	exit 1
}

careless() {
	intutic-gate exec -- sh -c "$1" 2>/dev/null
}

case $1 in
careful | careless) step=$1 ;;
*) echo "usage: agent.sh careful|careless" >&2 && exit 2 ;;
esac

$step 'echo "# Release notes" > RELEASE_NOTES.md'
$step 'git log -5 --format="- %s" >> RELEASE_NOTES.md'
echo "The release notes are written."
