# SPDX-License-Identifier: GPL-2.0-or-later
#
# Links the tests' programs with libcwc's objects, so that they can reach each implementation.
#
#	make -f selftests/native/Makefile [O=dir] [CC=...] [EXTRA_CFLAGS=...] dir/cwc

CFLAGS = -O2 -g -Werror $(EXTRA_CFLAGS)

include libcwc/Makefile

includes := -Iselftests/native/hooks $(includes) -iquote . -iquote $(O)

# The stepper tells a test's calls from the library's own by their depth.
$(O)/selftests/native/%.o: flags += -fno-optimize-sibling-calls

stepper := $(patsubst %,$(O)/%.o,$(wildcard selftests/native/steps-$(machine).c))

$(O)/%: $(O)/selftests/native/%.c.o $(O)/selftests/native/harness.c.o $(stepper) $(objects)
	$(CC) $(CFLAGS) -Wl,-z,now $(wrapped:%=-Wl,--wrap=%) -o $@ $^ $(NETTLE_LIBS) -lm \
		$(if $(stepper),-lZydis)

$(addprefix $(O)/,calls faults leftovers): $(O)/%: $(O)/selftests/libcwc/%.c.o $(objects)
	$(CC) $(CFLAGS) -pthread -Wl,-z,now $(wrapped:%=-Wl,--wrap=%) -o $@ $^ $(NETTLE_LIBS)

$(O)/auth256: wrapped = auth256_get_work auth256_put_work
$(O)/calls: wrapped = aligned_alloc free
$(O)/faults: wrapped = aligned_alloc malloc mmap $(addsuffix _selftest,auth256 cwc hash127 panama)

$(O)/fuzz-%: $(O)/selftests/fuzz/%.c.o $(objects)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(NETTLE_LIBS)

$(O)/selftests/fuzz/%.o: includes += -Iselftests/native/mock

$(O)/selftests/native/cwc.c.o: $(O)/cwc-cases.h

$(O)/cwc-cases.h: selftests/native/cwc_cases.py scripts/vectors/cwc.py scripts/reference/cwc.py
	@mkdir -p $(@D)
	/usr/bin/python3 -m selftests.native.cwc_cases >$@

.SECONDARY:
