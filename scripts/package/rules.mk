MANUALS := pretally.1 hpmcount.1 pretally.ini.5 pretally-records.5
COMPLETIONS := share/bash-completion/completions
INSTALLED += $(foreach page,$(MANUALS),644:$(O)/$(page):share/man/man$(subst .,,$(suffix $(page)))/$(page)) \
    $(foreach name,pretally hpmcount,644:scripts/package/completion.bash:$(COMPLETIONS)/$(name)) \
    $(foreach file,README.md $(wildcard docs/*.md docs/*.png),644:$(file):share/doc/pretally/$(file))

# Not part of `all`: the pages are made by running the tool, which a cross build cannot.
.PHONY: man deb
install test-programs man: $(addprefix $(O)/,$(MANUALS))

$(addprefix $(O)/,$(MANUALS)): $(wildcard scripts/package/man/*) $(O)/pretally $(O)/hpmcount \
    docs/settings.md docs/records.md
	scripts/package/man/write $(O) $(@F) >$@.part
	mv $@.part $@

deb: all man
	+scripts/package/deb $(O)
