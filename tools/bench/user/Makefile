# SPDX-License-Identifier: GPL-2.0-or-later
#
# make -f tools/bench/user/Makefile LINUX=<the source of 7.3> O=dir dir/bench

include tools/userspace/Makefile

bench_sources := tools/bench/measure.c $(wildcard tools/bench/user/*.c tools/bench/user/*.cc) \
		 $(addprefix $(LINUX)/arch/x86/crypto/aes-gcm-vaes-,avx2.S avx512.S)

$(O)/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/bench: $(bench_sources:%=$(O)/%.o) $(O)/libcores.a
	$(CXX) -o $@ $^ -lIPSec_MB -lcrypto -lnettle -lcrypto++
