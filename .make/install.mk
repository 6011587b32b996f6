VERSION := $(shell sed -n 's/^.define SNUG_VERSION "\(.*\)"/\1/p' executor/lib/util/util.h)
PREFIX ?= /usr/local
# The programs find each other from bin/ and libexec/snug/, so only the prefix can move.
TOP = $(DESTDIR)$(PREFIX)
BASH_COMPLETIONS = $(TOP)/share/bash-completion/completions
ZSH_COMPLETIONS = $(TOP)/share/zsh/site-functions
FISH_COMPLETIONS = $(TOP)/share/fish/vendor_completions.d
COMMANDS = snug snugc snugx

.PHONY: install uninstall dist deb
install: all
	install -D -t "$(TOP)/bin" $(PROGRAMS)
	ln -sf snugc "$(TOP)/bin/snug"
	install -D -t "$(TOP)/libexec/snug" $(HELPER_PROGRAMS)
	install -D -m 644 -t "$(TOP)/share/man/man1" docs/man/*.1
	install -D -m 644 -t "$(TOP)/share/man/man5" docs/man/*.5
	install -D -m 644 -t "$(TOP)/share/snug/schema" schema/*.json
	install -D -m 644 -t "$(TOP)/share/snug/schema/services" schema/services/*.json
	$(PRINT_PROFILE) | sed 's|@PREFIX@|$(PREFIX)|g' | \
		install -D -m 644 /dev/stdin "$(TOP)/share/snug/apparmor/snugx"
	install -D -m 644 docs/completions/snug.zsh "$(ZSH_COMPLETIONS)/_snug"
	set -e; for command in $(COMMANDS); do \
		install -D -m 644 docs/completions/snug.bash "$(BASH_COMPLETIONS)/$$command"; \
		install -D -m 644 docs/completions/snug.fish "$(FISH_COMPLETIONS)/$$command.fish"; \
	done

uninstall:
	rm -rf "$(TOP)/libexec/snug" "$(TOP)/share/snug" "$(ZSH_COMPLETIONS)/_snug"
	set -e; for page in $(notdir $(wildcard docs/man/*.[15])); do \
		rm -f "$(TOP)/share/man/man$${page##*.}/$$page"; \
	done
	set -e; for command in $(COMMANDS); do \
		rm -f "$(TOP)/bin/$$command" "$(BASH_COMPLETIONS)/$$command" \
			"$(FISH_COMPLETIONS)/$$command.fish"; \
	done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=snug-$(VERSION)/ -o $(BUILD)/snug-$(VERSION).tar.gz HEAD

deb:
	@.make/deb $(BUILD) $(VERSION)
