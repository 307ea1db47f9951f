# The listener is part of libpretally.so. Each adapter is a library of its own, in a private folder.
JIT_ADAPTERS := libpretally-intel.so libopagent.so.1 libopagent.so
all: $(JIT_ADAPTERS:%=$(O)/jit/%)
INSTALLED += $(foreach name,$(JIT_ADAPTERS),644:$(O)/jit/$(name):lib/pretally/$(name))

ADAPTER_HEADERS := $(wildcard shim/jit/*.h)
link_adapter = $(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -fno-sanitize=all -shared \
    -Wl,-soname,$(@F),--version-script=$(<:.c=.map) -o $@ $<

$(O)/jit/libpretally-intel.so: shim/jit/intel.c shim/jit/intel.map $(ADAPTER_HEADERS)
	@mkdir -p $(@D)
	$(link_adapter)

$(O)/jit/libopagent.so.1: shim/jit/oprofile.c shim/jit/oprofile.map $(ADAPTER_HEADERS)
	@mkdir -p $(@D)
	$(link_adapter)

$(O)/jit/libopagent.so: $(O)/jit/libopagent.so.1
	ln -sf $(<F) $@
