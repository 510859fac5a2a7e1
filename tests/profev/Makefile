# SPDX-License-Identifier: GPL-2.0
# The programs of the host tests; build.sh sets BUILD.

tool := ../../tools/profev
out := $(BUILD)/profev/tests
headers := $(wildcard $(tool)/*.h) $(BUILD)/uapi/linux/profev.h Makefile
objects := $(patsubst $(tool)/%.c,$(out)/%.o,$(wildcard $(tool)/*.c))

compile := $(CC) -D_GNU_SOURCE -isystem $(BUILD)/uapi -O1 -g -Wall -Wextra -Werror
sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: profev fuzz craft
profev fuzz craft: %: $(out)/%

$(out)/%.o: $(tool)/%.c $(headers) | $(out)
	$(compile) $(sanitize) -c -o $@ $<

$(out)/profev: $(objects)
	$(compile) $(sanitize) -o $@ $^

# One copy of the sanitizers' runtime, so that both report where fuzz.c asks.
$(out)/fuzz: fuzz.c $(filter-out %/main.o,$(objects))
	$(compile) $(sanitize) -static-libasan -static-libubsan -o $@ $^

$(out)/craft: craft.c $(addprefix $(tool)/,recording.c crc32.c event.c util.c escape.c) \
	      $(headers) | $(out)
	$(compile) -o $@ $(filter %.c,$^)

$(out):
	mkdir -p $@
