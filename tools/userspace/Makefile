# SPDX-License-Identifier: GPL-2.0-or-later
#
# Builds lib/ and the SIMD cores, unchanged, as $(O)/libcores.a, and links the
# programs of selftests/cores/ against it.  include/ beside this file stands in
# for the few kernel headers that the cores use.
#
#	make -f tools/userspace/Makefile [O=dir] [CC=...] [EXTRA_CFLAGS=...] dir/cwc

O ?= build/userspace

CPPFLAGS += -iquote . -Iinclude -Itools/userspace/include -MMD -MP
# As in the kernel, whose C gets no vector registers.
CFLAGS = -O2 -g -Wall -Werror -fno-strict-aliasing -fno-tree-vectorize $(EXTRA_CFLAGS)

cores := $(wildcard lib/*.c)
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
cores += $(filter-out %-asm.S %-glue.c %-walk.c %.mod.c,$(wildcard arch/x86/*.[cS]))
NO_VECTORS = -mgeneral-regs-only
endif
objects := $(cores:%=$(O)/%.o)

$(objects): CFLAGS += $(NO_VECTORS)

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

.SECONDARY:

-include $(shell find $(O) -name '*.d' 2>/dev/null)
