# SPDX-License-Identifier: GPL-2.0-or-later
#
# Links the tests' programs with libcwc's objects, so that they can reach each implementation.
#
#	make -f selftests/native/Makefile [O=dir] [CC=...] [EXTRA_CFLAGS=...] dir/cwc

CFLAGS = -O2 -g -Werror $(EXTRA_CFLAGS)

include libcwc/Makefile

includes += -iquote . -iquote $(O)

# The stepper tells a test's calls from the library's own by their depth.
$(O)/selftests/native/%.o: flags += -fno-optimize-sibling-calls

stepper := $(patsubst %,$(O)/%.o,$(wildcard selftests/native/steps-$(machine).c))

$(O)/%: $(O)/selftests/native/%.c.o $(O)/selftests/native/harness.c.o $(stepper) $(objects)
	$(CC) $(CFLAGS) -Wl,-z,now -o $@ $^ $(libraries) -lm $(if $(stepper),-lZydis)

$(O)/calls: $(O)/selftests/libcwc/calls.c.o $(objects)
	$(CC) $(CFLAGS) -pthread -Wl,--wrap=aligned_alloc,--wrap=free -o $@ $^ $(libraries)

$(O)/fuzz-%: $(O)/selftests/fuzz/%.c.o $(objects)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(libraries)

$(O)/selftests/fuzz/%.o: includes += -Iselftests/native/mock

$(O)/selftests/native/cwc.c.o: $(O)/cwc-cases.h

$(O)/cwc-cases.h: selftests/native/cwc_cases.py scripts/vectors/cwc.py scripts/reference/cwc.py
	@mkdir -p $(@D)
	/usr/bin/python3 -m selftests.native.cwc_cases >$@

.SECONDARY:
