# SPDX-License-Identifier: GPL-2.0-or-later

KDIR ?= /lib/modules/$(shell uname -r)/build
release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
OBJDIR = build/modules/$(release)
GOAL = modules
moddir = $(DESTDIR)/lib/modules/$(release)/updates/cwc

# Debian's own, which sees the python3-* packages.
PYTHON := /usr/bin/python3
pytest = $(PYTHON) -m pytest selftests --numprocesses=2 --dist=loadgroup $(KERNEL:%=--kernel=%)

sources = $(wildcard Kbuild arch compat crypto dkms.conf include ipsec lib scripts selftests)

.PHONY: modules install uninstall headers clean test test-matrix soak prove lint demo bench deb rpm kernel-patch strongswan
.PHONY: library install-library uninstall-library

# Before 6.13, Kbuild puts objects beside their sources: give it a tree of links.
modules: headers
	@mkdir -p $(OBJDIR)
	@find $(OBJDIR) -xtype l -delete
	@cp -rsf $(abspath $(sources)) $(OBJDIR)
	$(MAKE) -C $(KDIR) M=$(abspath $(OBJDIR)) $(GOAL)

install: headers
	@test -e $(OBJDIR)/modules.order || { echo "Run 'make modules' first." >&2; exit 1; }
	$(RM) -r $(moddir)
	install -d $(moddir)
	for module in $$(sed 's|.*/||; s/\.k\?o$$/.ko/' $(OBJDIR)/modules.order); do \
		install -m 644 $(OBJDIR)/$$module $(moddir) || exit; \
	done
	$(if $(DESTDIR),,depmod $(release))
	scripts/package/install-support install $(release)

uninstall: headers
	$(RM) -r $(moddir)
	scripts/package/install-support uninstall
	$(if $(DESTDIR),,depmod $(release))

headers:
	@test -e $(KDIR)/include/generated/utsrelease.h || { \
		echo "No kernel headers in $(KDIR)." >&2; \
		echo "Install them (on Debian, linux-headers-$$(uname -r)), or set KDIR." >&2; exit 1; }

clean:
	$(RM) -r build

test:
	@$(PYTHON) -m scripts.prepare $(if $(KERNEL),,tests guests library ipsec strongswan)
	$(pytest) -m 'not slow' $(if $(KERNEL),,--part=quick)

test-matrix:
	@$(PYTHON) -m scripts.prepare
	$(pytest) -m 'not slow' --part=matrix

soak:
	@$(PYTHON) -m scripts.prepare
	$(pytest) $(if $(KERNEL),,--kernel=all)

prove:
	@$(PYTHON) -m scripts.prepare
	$(PYTHON) -m pytest --numprocesses=2 selftests/proofs

lint demo:
	@$(PYTHON) -m scripts.$@

deb rpm:
	@$(PYTHON) -m scripts.package.$@

bench:
	@$(PYTHON) -m selftests.native.welch --build
	@$(PYTHON) -m scripts.bench $(KERNEL:%=--kernel=%) $(ROUNDS:%=--rounds=%)
	@$(PYTHON) -m selftests.native.welch; leaks=$$?; $(PYTHON) -m scripts.bench.summary && exit $$leaks

kernel-patch:
	@$(PYTHON) -m scripts.series

library:
	@pkg-config --exists nettle libb2 || $(PYTHON) -m scripts.prepare library
	$(MAKE) -f libcwc/Makefile

install-library: library
	$(MAKE) -f libcwc/Makefile install

uninstall-library:
	$(MAKE) -f libcwc/Makefile uninstall

strongswan:
	$(MAKE) -C ipsec/strongswan
