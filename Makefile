BUILD ?= build
CFLAGS ?= -O2 -g
LIBS := libtracefs libtraceevent audit readline
ALL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -Wall -Wextra -Werror -Wmissing-prototypes \
	-Wstrict-prototypes -Wshadow -Iinclude -I$(BUILD)/gen \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBS))) $(CFLAGS)
LDLIBS := $(shell pkg-config --libs $(LIBS)) -pthread

SOURCES := $(wildcard src/*.c src/*/*.c src/*/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

all: $(OBJECTS) $(if $(wildcard src/main.c),$(BUILD)/systrail)

$(BUILD)/systrail: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
