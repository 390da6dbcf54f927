# SPDX-License-Identifier: GPL-2.0-or-later

include scripts/package/paths.mk

KDIR ?= /lib/modules/$(shell uname -r)/build
# Where the objects go, if not in build/modules/RELEASE.
OBJDIR =
GOAL = modules
places = $(call check_not_empty,KDIR) $(call check_path,OBJDIR) \
	$(call quote,$(KDIR)) $(call quote,$(OBJDIR))

# Debian's own, which sees the python3-* packages.
PYTHON := /usr/bin/python3
pytest = $(PYTHON) -m pytest selftests --numprocesses=2 --dist=loadgroup \
	$(if $(value KERNEL),--kernel=$(call quote,$(value KERNEL)))
# Guests by name need every package.  A source tree gets only the short pass.
by_name = $(if $(findstring /,$(value KERNEL))$(wildcard $(value KERNEL)/Kconfig),,$(value KERNEL))

with_kernel = test test-matrix soak bench
with_variables = modules install uninstall deb rpm strongswan \
	library library-dependencies install-library uninstall-library
others = $(with_variables) clean prove lint demo kernel-patch
.PHONY: $(with_kernel) $(others)

# A slip in KERNEL= would test another kernel than the user meant, and pass.
typed = $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
# Another goal, or a parent make, may have variables of its own.
shared = $(filter $(with_variables),$(MAKECMDGOALS))$(filter-out 0,$(MAKELEVEL))
suspect = $(filter $(if $(shared),kern% Kern% KERN%,%),$(typed))
known = KERNEL ROUNDS PYTHON OUTSIDE_VECTORS CWC_% PYTEST_%
slips := $(strip $(filter-out $(with_kernel) $(others),$(MAKECMDGOALS)) \
	$(addsuffix =,$(filter-out $(known),$(suspect))))
choose = To choose kernels, write KERNEL=6.12, or KERNEL='6.12 7.3' for several
ifneq ($(filter $(with_kernel),$(MAKECMDGOALS)),)
ifneq ($(if $(value KERNEL),,$(filter KERNEL,$(typed))),)
$(error KERNEL= is empty, or has a space after the sign. $(choose))
else ifneq ($(slips),)
$(error Cannot use '$(slips)' here. $(choose). Quote a path that has a space. The guests are built \
	with their own settings, so leave out variables such as CC and KDIR, in MAKEFLAGS too)
endif
endif

modules:
	@MAKE=$(call quote,$(MAKE)) scripts/package/modules build $(places) $(GOAL)

install uninstall:
	@$(call check_path,DESTDIR) $(call check_absolute,PREFIX)
	@scripts/package/modules $@ $(places)

clean:
	$(RM) -r build

test:
	@$(PYTHON) -m scripts.prepare $(if $(by_name),,tests guests library ipsec strongswan)
	$(pytest) -m 'not slow' $(if $(value KERNEL),,--part=quick)

test-matrix:
	@$(PYTHON) -m scripts.prepare
	$(pytest) -m 'not slow' --part=matrix

soak:
	@$(PYTHON) -m scripts.prepare
	$(pytest) $(if $(KERNEL),,--kernel=all) -p selftests.harness.soak -o cache_dir=build/soak

prove:
	@$(PYTHON) -m scripts.prepare
	$(PYTHON) -m pytest --numprocesses=2 selftests/proofs

lint demo:
	@$(PYTHON) -m scripts.$@

deb:
	@$(call check_path,CWC_CACHE) $(if $(value STRONGSWAN_SRC),$(call check_absolute,STRONGSWAN_SRC))
	@scripts/package/deb

rpm:
	@scripts/package/rpm

bench:
	@$(PYTHON) -m selftests.native.welch --build
	@$(PYTHON) -m scripts.bench $(KERNEL:%=--kernel=%) $(ROUNDS:%=--rounds=%)
	@$(PYTHON) -m selftests.native.welch; leaks=$$?; $(PYTHON) -m scripts.bench.summary && exit $$leaks

kernel-patch:
	@$(PYTHON) -m scripts.series

library-dependencies:
	@$${PKG_CONFIG:-pkg-config} --exists nettle 2>/dev/null || \
		scripts/package/apt install $$(grep '^[a-z]' scripts/dependencies/host-library.txt)

library: library-dependencies
	$(MAKE) -f libcwc/Makefile

install-library: library-dependencies
	$(MAKE) -f libcwc/Makefile install

uninstall-library:
	$(MAKE) -f libcwc/Makefile uninstall

strongswan:
	$(MAKE) -C ipsec/strongswan
