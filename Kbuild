# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each module lists its objects in a .kbuild file beside its main source.

ccflags-y += -I$(src)/include -include $(src)/compat/compat.h
asflags-y += -I$(src)/include -include $(src)/compat/compat-asm.h

cwc-probes := $(shell sh $(src)/compat/probe $(srctree) $(objtree))
cwc-version := $(shell sed -n 's/^PACKAGE_VERSION=//p' $(src)/dkms.conf)
ccflags-y += $(cwc-probes) -DCWC_VERSION='$(cwc-version)'

# The kernel was C89 until 5.18, and kept declarations ahead of statements until 6.5.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11) -Wno-declaration-after-statement

# Kbuild puts the kernel's own headers first, so these only fill gaps.
ccflags-y += -I$(src)/compat/include
asflags-y += -I$(src)/compat/include

include $(sort $(wildcard $(src)/crypto/*.kbuild $(src)/ipsec/*.kbuild))

# The tests and the benchmark name here the directories that have their own modules.
include $(sort $(wildcard $(CWC_TEST_MODULES:%=$(src)/%/*.kbuild)))
