SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*_test.c))
UNIT_OBJECTS := $(patsubst %.c,$(O)/unit-objects/%.o,$(LAYER_SOURCES) \
    $(filter-out %_test.c,$(wildcard tests/unit/*.c)))
TEST_LIBRARY_SOURCES := $(wildcard tests/programs/lib*.c)
WATCHED_TOOLS := $(O)/tests/bin/pretally $(O)/tests/bin/hpmcount
TEST_PROGRAMS := $(WATCHED_TOOLS) $(TEST_LIBRARY_SOURCES:%.c=$(O)/%.so) \
    $(patsubst %.c,$(O)/%,$(filter-out $(TEST_LIBRARY_SOURCES),$(wildcard tests/programs/*.c)))

.PHONY: test test-programs
test-programs: all $(UNIT_TESTS) $(TEST_PROGRAMS)

# SUITES picks some: make test SUITES="tests/collect/run.bats tests/unit/text_test.c"
test: $(if $(SUITES),all $(TEST_PROGRAMS) $(patsubst %.c,$(O)/%,$(filter %.c,$(SUITES))),test-programs)
	@tests/run $(O) $(SUITES)

$(O)/unit-objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(TOOL_FLAGS) $(CPPFLAGS) $(SANITIZERS) -MMD -MP -c -o $@ $<

$(O)/unit-objects/shim/core/events/presets.o: config/presets.ini

$(UNIT_TESTS): $(O)/%: $(O)/unit-objects/%.o $(UNIT_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) -o $@ $^ -lcmocka $(TOOL_LIBS)

$(WATCHED_TOOLS): $(O)/tests/programs/with_crash_log | $(O)/tests/programs/libcrash_log.so
	install -D $< $@

$(O)/tests/programs/%.so: tests/programs/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) -O2 -g -pthread -shared -fPIC -MMD -MP -o $@ $<

$(O)/tests/programs/%: tests/programs/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) -O2 -g -pthread -MMD -MP -o $@ $<
