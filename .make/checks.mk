.PHONY: demo test test-all vm-test mutate fuzz bench audit lint format

demo: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" examples/hello/demo

# A unit test or fuzz target links with each part of the project whose header it includes. Parts
# are archives, without main.c, so that two helpers may use the same name for a function.
parts_of = $(shell sed -nE 's,^.include "(compiler|grammar|executor/snugx|executor/helpers/[^/]+)/.*,\1,p' \
	$(1) | sort -u)
archives_of = $(patsubst %,$(BUILD)/obj/%/part.a,$(call parts_of,$(1))) $(LINKED_WITH_ALL)
part_sources = $(filter-out $(1)/main.c,$(sort $(shell find $(1) -name '*.c')))
TEST_LIBS = $(foreach helper,$(HELPERS),$($(helper)_LIBS)) $(BASE_LIBS) -lm
UNIT_PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))

$(BUILD)/obj/%/part.a: $$(call objects,$$(call part_sources,$$*)) \
	$$(if $$(filter compiler grammar,$$*),$(GRAMMAR))
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/tests/unit/main.o \
	$$(call archives_of,tests/unit/$$*.c)
	@mkdir -p $(@D)
	$(call link,$(TEST_LIBS) -lcunit)

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $$(call archives_of,tests/fuzz/$$*.c)
	@mkdir -p $(@D)
	$(call link,-fsanitize=fuzzer $(TEST_LIBS))

$(BUILD)/toml-decode: $(BUILD)/obj/tests/toml-decode.o $(GRAMMAR) $(LINKED_WITH_ALL)
	$(call link,-ljansson)

$(BUILD)/tests/bench/%: $(BUILD)/obj/tests/bench/%.o $(LINKED_WITH_ALL)
	@mkdir -p $(@D)
	$(call link,-ljansson)

test: all $(UNIT_PROGRAMS)
	@MAKEFLAGS= BUILD=$(BUILD) tests/run -c $(FILES)

test-all: all $(UNIT_PROGRAMS)
	@MAKEFLAGS= BUILD=$(BUILD) tests/run \
		$(or $(FILES),tests/slow/*.bats tests/e2e/*/*.bats tests/unit/test_*.c)

vm-test:
	@MAKEFLAGS= tests/vm/run $(GUESTS:%=-g %) $(FILES)

mutate:
	@tests/mutate/run $(FILES)

ifeq ($(SANITIZE),fuzz)
fuzz: $(FUZZERS:%=$(BUILD)/tests/fuzz/%)
	@tests/fuzz/run $^
else
fuzz:
	@$(MAKE) --no-print-directory SANITIZE=fuzz fuzz
endif

bench: all $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))
	@BUILD=$(BUILD) tests/bench/run $(FILES)

audit: all
	@.make/audit $(BUILD)

LINTED = $(or $(FILES),$(shell git ls-files --cached --others --exclude-standard))
ANALYSER_LIMIT = $(ANALYSER_STEPS:%=-Xclang -analyzer-config -Xclang max-nodes=%)

lint: $(READY) $(GENERATED)
	@.make/lint $(LINTED) -- $(LANGUAGE) $(WARNINGS) $(ANALYSER_LIMIT)

format:
	@clang-format -i $(filter %.c %.h,$(LINTED))
