# make [all]      build into build/             make install, uninstall   honour PREFIX and DESTDIR
# make deps GOAL  install what GOAL needs first make demo, test, test-all, vm-test, deb, dist
# make lint, fuzz, mutate, bench, audit           docs/development.md has the rest.

ifeq ($(filter deps,$(MAKECMDGOALS)),)
include .make/build.mk .make/install.mk .make/checks.mk
else
# The other goals get a new make, which sees the packages that this one installed.
LATER = $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(LATER)
.NOTPARALLEL:
deps:
	@.make/packages install $(LATER)
$(LATER): deps
	@$(MAKE) -s --no-print-directory -j$$(nproc) $@
endif
