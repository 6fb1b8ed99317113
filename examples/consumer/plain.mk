ANYGPU_CC := $(shell pkg-config --variable=anygpu_cc anygpu)
CPPFLAGS += $(shell pkg-config --cflags anygpu)
LDLIBS += $(shell pkg-config --libs anygpu)

app: main.o scale.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

%.o: %.cu
	$(ANYGPU_CC) $(CPPFLAGS) -MD -MP -c $< -o $@

-include scale.d
