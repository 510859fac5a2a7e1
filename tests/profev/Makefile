# SPDX-License-Identifier: GPL-2.0
# The programs of the host tests, made of profev's own objects; build.sh sets BUILD.

tool := ../../tools/profev
out := $(BUILD)/profev/tests
objects := $(patsubst $(tool)/%.c,%.o,$(filter-out %/main.c,$(wildcard $(tool)/*/*.c)))

compile := $(CC) -D_GNU_SOURCE -isystem $(BUILD)/uapi -O1 -g -Wall -Wextra -Werror
sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: profev fuzz craft parts snapshots
profev fuzz craft parts snapshots: %: $(out)/%

$(out)/profev: $(BUILD)/profev/sanitized/profev | $(out)
	cp -f $< $@

# One copy of the sanitizers' runtime, so that both report where fuzz.c asks.
$(out)/fuzz $(out)/parts: $(out)/%: %.c $(addprefix $(BUILD)/profev/sanitized/,$(objects)) | $(out)
	$(compile) $(sanitize) -static-libasan -static-libubsan -o $@ $^

$(out)/craft $(out)/snapshots: $(out)/%: %.c $(addprefix $(BUILD)/profev/host/,$(objects)) | $(out)
	$(compile) -o $@ $^

$(out):
	mkdir -p $@
