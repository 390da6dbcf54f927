/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the CPU matching that User-Mode Linux lacks.  As with our drivers, zmm is on. */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <asm/cpufeature.h>

#define _ASM_X86_CPU_DEVICE_ID
#define X86_MATCH_FEATURE(feature, data) {}
#define X86_MATCH_VFM(model, data) {}
#undef MODULE_DEVICE_TABLE
#define MODULE_DEVICE_TABLE(bus, table)

#define cpu_has_xfeatures(mask, name) true
#define x86_match_cpu(table) ((void)(table), matches_##table)
#define matches_aesni_cpu_id boot_cpu_has(X86_FEATURE_AES)
#define matches_module_cpu_ids boot_cpu_has(X86_FEATURE_SSSE3)
#define matches_zmm_exclusion_list false
