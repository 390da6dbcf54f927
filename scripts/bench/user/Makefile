# SPDX-License-Identifier: GPL-2.0-or-later
#
# make -f scripts/bench/user/Makefile LINUX=<the source of 7.3> O=dir dir/bench

CFLAGS = -O2 -g -Werror

include libcwc/Makefile

includes += -iquote .

bench_sources := scripts/bench/measure.c $(wildcard scripts/bench/user/*.c scripts/bench/user/*.cc) \
		 $(addprefix $(LINUX)/arch/x86/crypto/aes-gcm-vaes-,avx2.S avx512.S)

# These stand in for kernel glue, ours and Linux's.  A structure that is stored by
# words and copied by vectors would stall there as it does not in the kernel.
$(O)/scripts/bench/user/cwc.c.o $(O)/scripts/bench/user/aead-linux.c.o: flags += $(NO_VECTORS)

$(O)/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(includes) -Wall $(CFLAGS) -c -o $@ $<

$(O)/bench: $(bench_sources:%=$(O)/%.o) $(objects) | $(O)/$(soname)
	$(CXX) -o $@ $^ $(NETTLE_LIBS) -lIPSec_MB -lbearssl -lcrypto -lcrypto++ -Wl,-rpath,'$$ORIGIN'
