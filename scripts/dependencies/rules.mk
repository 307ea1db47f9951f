# Nothing is compiled until all that the goal needs is known to be there.
NEEDED_PART := $(if $(filter-out shim %.so,$(or $(MAKECMDGOALS),all)),tools,shim)
$(SHIM_OBJECTS) $(LAYER_OBJECTS) $(COMMAND_SOURCES:%.c=$(O)/tool-objects/%.o): \
    | $(O)/dependencies-of-$(NEEDED_PART)

$(O)/dependencies-of-%: export CC := $(CC)
$(O)/dependencies-of-%: scripts/dependencies/check
	@$< $*
	@mkdir -p $(@D) && touch $@
