# The arm64 guest that gives the tests a PMU. tests/lib/guest.bash boots it.
GUEST := $(O)/guest
GUEST_CC := aarch64-linux-gnu-gcc
GUEST_PACKAGES := linux-image-cloud-arm64 busybox-static linux-perf \
    $(filter lib%,$(file <scripts/packages/build.txt))
GUEST_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pretally
GUEST_ROOT := $(GUEST_CACHE)/guest-$(firstword $(shell echo $(GUEST_PACKAGES) | cksum))
GUEST_LIB := $(GUEST_ROOT)/usr/lib/aarch64-linux-gnu
GUEST_BUILD := CC=$(GUEST_CC) CPPFLAGS='-idirafter $(GUEST_ROOT)/usr/include' \
    LDFLAGS='-s --sysroot=$(GUEST_ROOT) -L$(GUEST_LIB) -Wl,-rpath-link,$(GUEST_LIB)' \
    PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$(GUEST_ROOT) PKG_CONFIG_LIBDIR=$(GUEST_LIB)/pkgconfig:$(GUEST_ROOT)/usr/share/pkgconfig pkg-config'
guest_pack = scripts/guest/pack $(GUEST_ROOT) $@

.PHONY: guest guest-always
guest: $(addprefix $(GUEST)/,base.cpio pretally.cpio perf.cpio)
test-programs: guest

$(GUEST_ROOT)/vmlinuz:
	scripts/guest/fetch $(GUEST_ROOT) $(GUEST_PACKAGES)

$(GUEST)/shim/libpretally.so: guest-always | $(GUEST_ROOT)/vmlinuz
	@$(MAKE) shim O=$(@D) CFLAGS=-O2 $(GUEST_BUILD)

# Not optimised, since building it takes longer than the guest runs it.
$(GUEST)/tool/pretally: guest-always | $(GUEST_ROOT)/vmlinuz
	@$(MAKE) $@ O=$(@D) CFLAGS=-O0 $(GUEST_BUILD)

$(GUEST)/programs/%: tests/programs/%.c
	@mkdir -p $(@D)
	$(GUEST_CC) $(BASE_FLAGS) -O2 -g -pthread -fomit-frame-pointer -MMD -MP -o $@ $<

$(GUEST)/programs/%.so: tests/programs/%.c
	@mkdir -p $(@D)
	$(GUEST_CC) $(BASE_FLAGS) -O2 -g -shared -fPIC -MMD -MP -o $@ $<

$(GUEST)/base.cpio: $(GUEST)/shim/libpretally.so tests/guest/init scripts/guest/pack
	ln -sfn $(GUEST_ROOT) $(GUEST)/root
	$(guest_pack) tests/guest/init:init $<:usr/lib/libpretally.so \
	    $(GUEST_ROOT)/bin/busybox:bin/busybox \
	    $(foreach name,libpfm.so.4 libgcc_s.so.1,$(GUEST_LIB)/$(name):usr/lib/aarch64-linux-gnu/$(name))

$(GUEST)/pretally.cpio: $(GUEST)/tool/pretally scripts/guest/pack
	$(guest_pack) $<:usr/bin/pretally

$(GUEST)/perf.cpio: scripts/guest/pack | $(GUEST_ROOT)/vmlinuz
	@mkdir -p $(@D)
	$(guest_pack) $(GUEST_ROOT)/usr/bin/perf:usr/bin/perf
