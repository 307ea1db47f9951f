LIT_FILES := pretally_lit.py pretally_lit_sum.py
all: $(addprefix $(O)/lit/,$(LIT_FILES))
INSTALLED += $(foreach file,$(LIT_FILES),644:tools/lit/$(file):share/pretally/lit/$(file))

$(O)/lit/%.py: tools/lit/%.py
	install -D -m 644 $< $@
