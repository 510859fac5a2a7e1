# SPDX-License-Identifier: GPL-2.0
include ../scripts/Makefile.include

prefix ?= /usr/local
CFLAGS ?= -O2 -g -Wall -Wextra
override CPPFLAGS += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -isystem $(OUTPUT)include

objects := $(patsubst %.c,$(OUTPUT)%.o,$(wildcard */*.c */*/*.c))
uapi := $(OUTPUT)include/linux/profev.h

all: $(OUTPUT)profev

# The one header that is needed from this kernel rather than from the system.
$(uapi): ../../include/uapi/linux/profev.h
	$(Q)mkdir -p $(@D)
	$(Q)cp $< $@

$(OUTPUT)%.o: %.c $(wildcard */*.h */*/*.h) $(uapi)
	$(Q)mkdir -p $(@D)
	$(QUIET_CC)$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OUTPUT)profev: $(objects)
	$(QUIET_LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

install: all
	install -D -m 755 $(OUTPUT)profev $(DESTDIR)$(prefix)/bin/profev
	install -D -m 644 profev.1 $(DESTDIR)$(prefix)/share/man/man1/profev.1

clean:
	$(RM) $(OUTPUT)profev $(objects) $(uapi)

.PHONY: all install clean
