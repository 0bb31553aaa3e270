// Package docs embeds the manual, so that it can be handed out beside the notebooks that link to it.
package docs

import "embed"

// Files holds the manual's pages and pictures.
//
//go:embed guide reference methods *.png
var Files embed.FS
