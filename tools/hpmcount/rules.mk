all: $(O)/hpmcount
INSTALLED += 755:$(O)/hpmcount:bin/hpmcount

$(O)/hpmcount: $(patsubst %.c,$(O)/tool-objects/%.o,$(wildcard tools/hpmcount/*.c)) $(LAYER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)
