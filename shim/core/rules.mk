# The users of OPTIONAL_SYMBOL.
$(addprefix $(O)/shim-objects/shim/,core/events/event_native.o core/machine/machine.o \
    primitives/loaded_objects.o): SHIM_FLAGS += -fno-lto
