module github.com/prefbook/prefbook

go 1.26

require (
	github.com/cosmos72/gomacro v0.0.0-20240506194242-2ff796e3da10
	github.com/go-gota/gota v0.12.0
	github.com/go-zeromq/zmq4 v0.17.0
	github.com/gopherdata/gophernotes v0.7.5
	github.com/mmcloughlin/avo v0.6.0
	gonum.org/v1/gonum v0.17.0
	gonum.org/v1/plot v0.17.0
)
