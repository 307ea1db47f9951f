# Each tests/fuzz/NAME_fuzz.c is a libFuzzer target, linked with the tool's layers.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
# Without the check of function types, since GLib's callbacks are cast by design.
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize=function \
    -fno-sanitize-recover=all
FUZZERS := $(patsubst %.c,$(O)/%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_OBJECTS := $(patsubst %.c,$(O)/fuzz-objects/%.o,$(LAYER_SOURCES) tests/fuzz/fuzz.c)

test-programs: $(FUZZERS)
test: $(if $(filter tests/fuzz/%,$(SUITES)),$(FUZZERS))

# A longer run than the tests': make fuzz FUZZ_SECONDS=600 TARGETS="records config"
.PHONY: fuzz
fuzz: all $(if $(TARGETS),$(TARGETS:%=$(O)/tests/fuzz/%_fuzz),$(FUZZERS))
	@tests/fuzz/run $(O) $(O)/fuzz-corpus $(FUZZ_SECONDS) $(TARGETS)

$(O)/fuzz-objects/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(BASE_FLAGS) -w $(TOOL_FLAGS) $(CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
	    -MMD -MP -c -o $@ $<

$(O)/fuzz-objects/shim/core/events/presets.o: config/presets.ini

$(FUZZERS): $(O)/%: $(O)/fuzz-objects/%.o $(FUZZ_OBJECTS)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)
