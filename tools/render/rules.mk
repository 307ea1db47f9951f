$(O)/tool-objects/tools/render/page.o $(O)/unit-objects/tools/render/page.o: \
    $(wildcard tools/render/page/*)
