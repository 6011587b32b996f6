/* Go. Its file, which `go env -w` writes, has the names of its variables. */
#include "executor/helpers/packages/packages.h"

static const struct table go = {
	.places = "goproxy gosumdb gowork",
	.secret = "goauth",
	.carried = "cgo-enabled cgo-*flags* go111module go386 goamd64 goarch goarm goarm64 godebug "
		   "goexperiment gofips140 goflags gogc goinsecure gomaxprocs gomemlimit gomips* "
		   "gonoproxy gonosumdb goos goppc64 goprivate goriscv64 gotoolchain gotraceback "
		   "govcs gowasm",
	.announced = "ar cc cxx fc gccgo gocacheprog gocoverdir pkg-config",
};

static const struct source go_sources[] = {
	{ &go, "{home}/.config/go/env", "$GOENV $XDG_CONFIG_HOME/go/env", &go_env_format,
	  .variables = "GO CGO_" },
	{ 0 },
};

const struct tool go_tool = { "go", go_sources, .programs = "go" };
