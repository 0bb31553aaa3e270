//go:build nosource

package prefbook

import "embed"

// Source is empty in the image, where students could read the exercises' reference answers from it.
var Source embed.FS
