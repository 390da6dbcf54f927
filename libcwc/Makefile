# SPDX-License-Identifier: GPL-2.0-or-later
#
# Builds libcwc from lib/ and the implementations, unchanged.  kernel/ stands in for the few
# kernel headers that they use.  Run it from the top of the checkout:
#
#	make -f libcwc/Makefile [O=dir] [CC=...] [CFLAGS=...] [install | uninstall]

O ?= build/library
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CFLAGS ?= -O2 -g

version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
machine := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
soname := libcwc.so.0
libraries := -lnettle -lb2

includes = -Iinclude -Ilibcwc/kernel -MMD -MP
flags = -std=gnu11 -Wall -fPIC -fno-semantic-interposition -fno-strict-aliasing -fno-strict-overflow
# Distributions' flags enlarge frames, and libb2 leaves its state in its own.
flags += -DWIPE_MARGIN=96
# As in the kernel, C gets no vector registers.  A vector load of words just stored would stall.
NO_VECTORS = -fno-tree-vectorize

sources := $(filter-out lib/hash256-vector% lib/auth256-work.c %-selftest.c,$(wildcard lib/*.c libcwc/*.c))
ifeq ($(machine),x86_64)
includes += -DCONFIG_X86_64
vectors := $(wildcard lib/hash256-vector*.c)
sources += $(filter-out %-asm.S,$(wildcard arch/x86/*.[cS]))
NO_VECTORS += -mgeneral-regs-only
else ifeq ($(machine),aarch64)
includes += -DCONFIG_ARM64 -DCONFIG_ARCH_SUPPORTS_INT128
vectors := lib/hash256-vector128.c
sources += $(wildcard arch/arm64/*.[cS])
NO_VECTORS += -mgeneral-regs-only
endif
objects := $(patsubst %,$(O)/%.o,$(sources) $(vectors))

$(sources:%=$(O)/%.o): flags += $(NO_VECTORS)
$(O)/lib/hash256-vector256.c.o: flags += -mavx2
$(O)/lib/hash256-vector512.c.o: flags += -mavx512f

# Binding lazily would save the vector registers, secrets and all, on the stack.
$(O)/$(soname): $(objects) libcwc/libcwc.map
	$(CC) $(CFLAGS) -shared -Wl,-soname,$(soname),--version-script=libcwc/libcwc.map \
		-Wl,-Bsymbolic,-z,now $(LDFLAGS) -o $@ $(objects) $(libraries)

$(O)/%.c.o: %.c libcwc/Makefile
	@mkdir -p $(@D)
	$(CC) $(includes) $(CPPFLAGS) $(flags) $(CFLAGS) -c -o $@ $<

$(O)/%.S.o: %.S libcwc/Makefile
	@mkdir -p $(@D)
	$(CC) $(includes) $(CPPFLAGS) -g -Wa,--noexecstack -c -o $@ $<

prefix = $(DESTDIR)$(PREFIX)
libdir = $(DESTDIR)$(LIBDIR)
ldconfig = [ -n '$(DESTDIR)' ] || [ "$$(id -u)" != 0 ] || ldconfig

install: $(O)/$(soname)
	install -D -m 755 $< '$(libdir)/libcwc.so.$(version)'
	ln -sf libcwc.so.$(version) '$(libdir)/$(soname)'
	ln -sf $(soname) '$(libdir)/libcwc.so'
	install -D -m 644 -t '$(prefix)/include' libcwc/cwc.h
	install -D -m 644 -t '$(prefix)/share/man/man3' libcwc/libcwc.3
	install -D -m 644 -t '$(prefix)/share/man/man1' tools/cwc-wireshark.1
	install -D -t '$(prefix)/bin' tools/cwc-wireshark
	install -d '$(libdir)/pkgconfig'
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(version)|' \
		libcwc/libcwc.pc.in >'$(libdir)/pkgconfig/libcwc.pc'
	$(ldconfig)

# The modules have cwc-wireshark too.
uninstall:
	rm -f '$(libdir)'/libcwc.so* '$(libdir)/pkgconfig/libcwc.pc' '$(prefix)/include/cwc.h' \
		'$(prefix)/share/man/man3/libcwc.3'
	[ -d '$(prefix)/share/cwc' ] || \
		rm -f '$(prefix)/bin/cwc-wireshark' '$(prefix)/share/man/man1/cwc-wireshark.1'
	$(ldconfig)

.PHONY: install uninstall
.DELETE_ON_ERROR:

-include $(shell find $(O) -name '*.d' 2>/dev/null)
