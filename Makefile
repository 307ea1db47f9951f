O ?= build
PREFIX ?= /usr/local
SYSCONFDIR = $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
VERSION := 0.1.0
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# What the build needs stays apart from CFLAGS, CPPFLAGS and LDFLAGS, which are the user's.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
    -Werror=implicit-function-declaration $(if $(WERROR),-Werror)
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -Ishim $(WARNINGS)

# musl has none of the fortified functions, and strings.c must not be compiled into calls to itself.
SHIM_FLAGS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -fno-plt \
    -U_FORTIFY_SOURCE -fno-sanitize=all -fno-delete-null-pointer-checks
# Most of the shim runs once in a process, so less code to page in is quicker.
SHIM_FLAGS += $(if $(filter -O2,$(CFLAGS)),-Os)
SHIM_LINK_FLAGS := -shared -Wl,-z,initfirst,-z,now,-z,nodelete,-z,noseparate-code \
    -Wl,--gc-sections,--sort-section=name,--exclude-libs,ALL,--version-script=shim/exports.map

TOOL_PACKAGES := glib-2.0 jansson yajl libxxhash libdw libelf
# RHEL 9 has GLib 2.68. A newer GLib marks what came later as deprecated.
GLIB_LIMIT := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 \
    -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 -Werror=deprecated-declarations
TOOL_FLAGS = -Itools -DPRETALLY_VERSION='"$(VERSION)"' $(GLIB_LIMIT) \
    $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES)))
TOOL_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) -liberty -lm

CORE_SOURCES := $(wildcard shim/core/*/*.c)
SHIM_SOURCES := $(filter-out shim/jit/%,$(wildcard shim/*/*.c)) shim/jit/listener.c $(CORE_SOURCES)
LAYER_SOURCES := $(filter-out tools/commands/% tools/hpmcount/%, \
    $(wildcard tools/*/*.c tools/*/*/*.c)) $(CORE_SOURCES)
COMMAND_SOURCES := $(wildcard tools/commands/*.c)

SHIM_OBJECTS := $(SHIM_SOURCES:%.c=$(O)/shim-objects/%.o)
LAYER_OBJECTS := $(LAYER_SOURCES:%.c=$(O)/tool-objects/%.o)

.PHONY: all shim install uninstall clean
all: shim $(O)/pretally
shim: $(O)/libpretally.so

# Copied as an installation is: the kernel maps a file that was written in one go more quickly.
$(O)/libpretally.so: $(SHIM_OBJECTS) shim/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHIM_FLAGS) $(SHIM_LINK_FLAGS) -o $@.linked $(SHIM_OBJECTS)
	install $@.linked $@ && rm $@.linked

$(O)/pretally: $(COMMAND_SOURCES:%.c=$(O)/tool-objects/%.o) $(LAYER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(O)/shim-objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SHIM_FLAGS) -MMD -MP -c -o $@ $<

$(O)/tool-objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/shim-objects/shim/primitives/strings.o: SHIM_FLAGS += -ffreestanding -fno-builtin -fno-lto
$(O)/shim-objects/shim/core/events/presets.o $(O)/tool-objects/shim/core/events/presets.o: \
    config/presets.ini

# Each entry is MODE:FILE:PLACE, with the place below PREFIX.
INSTALLED := 755:$(O)/pretally:bin/pretally 644:$(O)/libpretally.so:lib/libpretally.so

# Parts with rules of their own add to `all` and to INSTALLED.
include $(wildcard shim/*/rules.mk tools/*/rules.mk docs/rules.mk scripts/*/rules.mk \
    tests/rules.mk tests/*/rules.mk)

field = $(word $(1),$(subst :, ,$(2)))
define install_entry
install -D -m $(call field,1,$(1)) $(call field,2,$(1)) "$(DESTDIR)$(PREFIX)/$(call field,3,$(1))"

endef

# A config that is there already is the user's.
install: all
	$(foreach entry,$(INSTALLED),$(call install_entry,$(entry)))
	test -e "$(DESTDIR)$(SYSCONFDIR)/pretally.ini" || \
	    install -D -m 644 config/pretally.ini "$(DESTDIR)$(SYSCONFDIR)/pretally.ini"

uninstall:
	rm -f $(foreach entry,$(INSTALLED),"$(DESTDIR)$(PREFIX)/$(call field,3,$(entry))")
	! cmp -s config/pretally.ini "$(DESTDIR)$(SYSCONFDIR)/pretally.ini" || \
	    rm "$(DESTDIR)$(SYSCONFDIR)/pretally.ini"
	for folder in $(addprefix "$(DESTDIR)$(PREFIX)"/,lib share share/doc); do \
	    test ! -d "$$folder/pretally" || find "$$folder/pretally" -type d -empty -delete; done

clean:
	rm -rf $(O)

-include $(shell find $(O) -name '*.d' 2>/dev/null)
