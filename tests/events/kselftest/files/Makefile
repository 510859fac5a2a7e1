# SPDX-License-Identifier: GPL-2.0
CFLAGS += -Wall -O2 -D_FILE_OFFSET_BITS=64 $(KHDR_INCLUDES)
LDLIBS += -pthread

TEST_PROGS := run.sh
TEST_GEN_FILES := profile_events
TEST_GEN_MODS_DIR := modules

LOCAL_HDRS += suite.h modules/protocol.h $(wildcard lib/*.h)

include ../lib.mk

$(OUTPUT)/profile_events: main.c helpers.c $(sort $(wildcard cases/*.c lib/*.c)) $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $(filter %.c,$^) $(LDLIBS) -o $@
