// Package prefbook carries the module's own source for the prefbook command.
// The library is [github.com/prefbook/prefbook/recsys].
package prefbook
