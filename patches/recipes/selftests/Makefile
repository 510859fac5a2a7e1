# SPDX-License-Identifier: GPL-2.0
CFLAGS += -Wall -O2 -D_FILE_OFFSET_BITS=64 -I.. $(KHDR_INCLUDES)
LDLIBS += -pthread

word_size := $(if $(shell $(CC) $(CFLAGS) -dM -E - </dev/null | grep __LP64__),64,32)

TEST_PROGS := run.sh recorder.sh
TEST_GEN_FILES := profile_events recorder-test subject layout$(word_size)
TEST_GEN_MODS_DIR := modules

LOCAL_HDRS += $(wildcard *.h */*.h)

include ../lib.mk

runner := $(wildcard runner/*.c)
helpers := recorder/subject.c recorder/layout.c

$(OUTPUT)/profile_events: $(sort $(wildcard *.c cases/*.c lib/*.c)) $(runner)
$(OUTPUT)/recorder-test: $(filter-out $(helpers),$(sort $(wildcard recorder/*.c))) \
			 lib/check.c $(runner)
$(OUTPUT)/subject: recorder/subject.c recorder/work.c
$(OUTPUT)/layout$(word_size): recorder/layout.c lib/check.c

$(TEST_GEN_FILES): $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $(filter %.c,$^) $(LDLIBS) -o $@
