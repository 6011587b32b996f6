# Sources are found by wildcard. CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are the caller's, and
# come after the project's own flags.
ifeq ($(SANITIZE),fuzz)
BUILD ?= build/fuzz
INSTRUMENT = -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
else ifneq ($(SANITIZE),)
BUILD ?= build/sanitize
INSTRUMENT = -fsanitize=address,undefined -fno-sanitize-recover=all
REPORTER = $(BUILD)/obj/tests/lib/sanitizer.o
endif
ifneq ($(SANITIZE),)
CC = clang
CFLAGS ?= -O1 -g -fno-omit-frame-pointer
endif
BUILD ?= build
CFLAGS ?= -O2 -g
ifeq ($(origin AR),default)
AR = $(shell $(CC) -print-prog-name=ar)
endif

# Debian 12 has llhttp only as source.
ifeq ($(wildcard /usr/include/llhttp.h),)
LLHTTP = $(patsubst /usr/share/%.c,$(BUILD)/obj/%.o,$(wildcard /usr/share/llhttp/*.c))
endif
LLHTTP_INCLUDE = $(if $(LLHTTP),-isystem /usr/share/include/llhttp)
LLHTTP_LIBS = $(if $(LLHTTP),,-lllhttp)

# Fortification needs the optimiser, and hides accesses from the sanitizers.
OPTIMISED = $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS))))
FORTIFY = $(if $(SANITIZE)$(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),, \
	$(if $(OPTIMISED),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
HARDENING = -fPIE -fstack-protector-strong -fstack-clash-protection $(FORTIFY)
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wformat-security $(if $(WERROR),-Werror)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD)/gen $(LLHTTP_INCLUDE)
compile = $(CC) $(LANGUAGE) $(HARDENING) $(INSTRUMENT) $(1) -MMD -MP $(CPPFLAGS) $(CFLAGS) \
	-c -o $@ $<
link = $(CC) -pie -Wl,-z,relro,-z,now,--as-needed $(INSTRUMENT) $(CFLAGS) $(LDFLAGS) \
	-o $@ $^ $(1) $(LDLIBS)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
helper_sources = $(sort $(wildcard executor/helpers/$(1)/*.c executor/helpers/$(1)/*/*.c))

HELPERS := $(patsubst executor/helpers/%/main.c,%,$(wildcard executor/helpers/*/main.c))
EXECUTOR_SOURCES := $(sort $(shell find executor/snugx -name '*.c'))
COMPILER_SOURCES := $(sort $(shell find compiler -name '*.c'))
GRAMMAR = $(call objects,$(wildcard grammar/*.c)) $(BUILD)/gen/parser.o $(BUILD)/gen/scanner.o
BASE = $(BUILD)/obj/base.a
LINKED_WITH_ALL = $(REPORTER) $(BASE)
BASE_LIBS = $(LLHTTP_LIBS) -ljansson -lsodium -lseccomp -lcap -lmnl
PROGRAMS = $(BUILD)/bin/snugx $(BUILD)/bin/snugc
HELPER_PROGRAMS = $(HELPERS:%=$(BUILD)/libexec/snug/%) $(BUILD)/libexec/snug/engine
GENERATED = $(if $(wildcard grammar/parser.y),$(BUILD)/gen/parser.c) $(BUILD)/gen/builtins.inc \
	$(BUILD)/gen/apparmor.inc
READY = $(BUILD)/gen/packages-found

.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:
.PHONY: all clean
all: $(PROGRAMS) $(HELPER_PROGRAMS) $(BASE)

clean:
	rm -rf $(BUILD)

# A helper's build.mk sets NAME_LIBS.
include $(wildcard executor/helpers/*/build.mk)

$(READY):
	@.make/packages check $(CC) $(LLHTTP_INCLUDE) $(CPPFLAGS) $(CFLAGS)
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c | $(READY) $(GENERATED)
	@mkdir -p $(@D)
	$(call compile,$(WARNINGS))

$(BUILD)/obj/llhttp/%.o: /usr/share/llhttp/%.c | $(READY)
	@mkdir -p $(@D)
	$(call compile,-w)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c $(BUILD)/gen/parser.c
	$(call compile)

$(BUILD)/gen/parser.c: grammar/parser.y | $(READY)
	bison -Wall -d -o $@ $<

$(BUILD)/gen/scanner.c: grammar/scanner.l | $(READY)
	flex -o $@ $<

AS_C_STRING = sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'

# Each built-in as a row: { "NAME", "TEXT" },
$(BUILD)/gen/builtins.inc: $(wildcard stdlib-profiles stdlib-profiles/*.toml) | $(READY)
	for file in $(sort $(filter %.toml,$^)); do \
		printf '{ "%s",\n' "$$(basename $$file .toml)"; $(AS_C_STRING) $$file; echo '},'; \
	done >$@

# AppArmor lets only a literal name override the rule for all programs. The profile has rules of
# their own for pasta and engine, and lsp and selftest run as a sandbox's command.
LISTED_HELPERS = $(sort $(filter-out lsp pasta selftest,$(HELPERS)))
PRINT_PROFILE = sed "s/@HELPERS@/$$(echo $(LISTED_HELPERS) | tr ' ' ,)/" executor/snugx/snugx.apparmor

$(BUILD)/gen/apparmor.inc: executor/snugx/snugx.apparmor executor/helpers | $(READY)
	$(PRINT_PROFILE) | $(AS_C_STRING) >$@

$(BASE): $(call objects,$(sort $(shell find executor/lib -name '*.c'))) $(LLHTTP)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/bin/snugx: $(call objects,$(EXECUTOR_SOURCES)) $(LINKED_WITH_ALL)
	@mkdir -p $(@D)
	$(call link,-ljansson -lsodium -lseccomp -lcap)

$(BUILD)/libexec/snug/engine: $(call objects,$(wildcard executor/engine/*.c)) \
	$(BUILD)/obj/executor/snugx/part.a $(LINKED_WITH_ALL)
	@mkdir -p $(@D)
	$(call link,$(BASE_LIBS))

$(BUILD)/bin/snugc: $(call objects,$(COMPILER_SOURCES)) $(GRAMMAR) $(LINKED_WITH_ALL)
	@mkdir -p $(@D)
	$(call link,$(BASE_LIBS))
	ln -sf snugc $(@D)/snug

$(BUILD)/libexec/snug/%: $$(call objects,$$(call helper_sources,$$*)) \
	$(LINKED_WITH_ALL)
	@mkdir -p $(@D)
	$(call link,$($*_LIBS) $(BASE_LIBS))

-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
