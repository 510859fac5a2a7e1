# SPDX-License-Identifier: GPL-2.0
#
#   make             for this machine: $(BUILD)/profev/host/profev
#   make install     that and its man page, under $(DESTDIR)$(PREFIX)
#   make i386        static, for every x86 guest: $(BUILD)/profev/i386/profev
#   make x86_64      static, for an x86-64 guest
#   make arm64       static, for an arm64 guest
#   make sanitized   for this machine, with ASan and UBSan
#
# Data flows from sources/ through model/ to outputs/, and commands/ connects them.

top := ../..
override BUILD := $(or $(BUILD),$(top)/build)
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g -Wall -Wextra

out := $(BUILD)/profev
flavours := host i386 x86_64 arm64 sanitized
sources := $(wildcard */*.c)
headers := $(wildcard */*.h)
uapi := $(shell BUILD="$(BUILD)" $(top)/scripts/series/uapi.sh)

cc_host = $(CC) -isystem "$(uapi)" $(CPPFLAGS) $(CFLAGS)
cc_i386 = $(top)/scripts/guest-cc.sh
cc_x86_64 = $(top)/scripts/guest-cc.sh -m64
cc_arm64 = $(top)/scripts/guest-cc.sh --for=arm64
cc_sanitized = $(CC) -isystem "$(uapi)" -O1 -g -Wall -Wextra -Werror \
	       -fsanitize=address,undefined -fno-sanitize-recover=all
ld_host = $(LDFLAGS)
# A command's first samples are in profev, which perf cannot unwind without this.
ld_x86_64 = -Wl,--eh-frame-hdr

.PHONY: $(flavours) install
$(flavours): %: $(out)/%/profev

# Files are renamed into place, as another command may be building or copying them.
# A folder's time changes when a source is taken out of it.
define flavour_rules
$(out)/$1/%.o: %.c $(headers) Makefile $(BUILD)/uapi/linux/profev.h
	@mkdir -p $$(@D)
	@$$(cc_$1) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -c -o $$@.$$$$$$$$ $$< && mv $$@.$$$$$$$$ $$@

$(out)/$1/profev: $(sources:%.c=$(out)/$1/%.o) $(sort $(dir $(sources)))
	@echo "Building $$(abspath $$@)" >&2
	@$$(cc_$1) $$(ld_$1) -o $$@.$$$$$$$$ $$(filter %.o,$$^) && mv $$@.$$$$$$$$ $$@
endef
$(foreach flavour,$(flavours),$(eval $(call flavour_rules,$(flavour))))

install: host
	install -D -m 755 $(out)/host/profev "$(DESTDIR)$(PREFIX)/bin/profev"
	install -D -m 644 profev.1 "$(DESTDIR)$(PREFIX)/share/man/man1/profev.1"
