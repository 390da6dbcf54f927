# SPDX-License-Identifier: GPL-2.0-or-later
#
# Builds lib/ and the SIMD cores, unchanged, as $(O)/libcores.a, and links the
# programs of selftests/cores/ against it.  include/ beside this file stands in
# for the few kernel headers that they use.
#
#	make -f tools/userspace/Makefile [O=dir] [CC=...] [EXTRA_CFLAGS=...] dir/cwc

O ?= build/userspace

CPPFLAGS += -iquote . -iquote $(O) -Iinclude -Itools/userspace/include -MMD -MP
# As in the kernel, whose C gets no vector registers.
CFLAGS = -O2 -g -Wall -Werror -fno-strict-aliasing -fno-tree-vectorize $(EXTRA_CFLAGS)

cores := $(wildcard lib/*.c tools/userspace/*.c)
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
CPPFLAGS += -DCONFIG_X86_64
cores += $(filter-out %-asm.S,$(wildcard arch/x86/*.[cS]))
NO_VECTORS = -mgeneral-regs-only
else ifneq ($(filter aarch64-%,$(shell $(CC) -dumpmachine)),)
CPPFLAGS += -DCONFIG_ARM64 -DCONFIG_ARCH_SUPPORTS_INT128
cores += $(wildcard arch/arm64/*.S)
NO_VECTORS = -mgeneral-regs-only
endif
objects := $(cores:%=$(O)/%.o)

$(filter-out %/aes.c.o,$(objects)): CFLAGS += $(NO_VECTORS)

$(O)/libcores.a: $(objects)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/%.S.o: %.S
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -g -Wa,--noexecstack -c -o $@ $<

$(O)/%: $(O)/selftests/cores/%.c.o $(O)/selftests/cores/harness.c.o $(O)/libcores.a
	$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS) -lm

$(O)/selftests/cores/cwc.c.o: $(O)/cwc-cases.h

$(O)/cwc-cases.h: selftests/cores/cwc_cases.py selftests/vectors/cwc.py selftests/reference/cwc.py
	@mkdir -p $(@D)
	/usr/bin/python3 -m selftests.cores.cwc_cases >$@

.DELETE_ON_ERROR:
.SECONDARY:

-include $(shell find $(O) -name '*.d' 2>/dev/null)
