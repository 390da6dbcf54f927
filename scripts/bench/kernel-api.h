/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef _CWC_BENCH_KERNEL_API_H
#define _CWC_BENCH_KERNEL_API_H

int bench_api_init(void);
void bench_api_exit(void);

extern const struct bench_ops bench_esp;

#endif /* _CWC_BENCH_KERNEL_API_H */
