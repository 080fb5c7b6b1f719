package cmd

import "github.com/spf13/cobra"

func newImagesCommand(*app) *cobra.Command { return newGroup("images", "Keep the image allowlist") }
