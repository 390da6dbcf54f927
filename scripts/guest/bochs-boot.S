/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A boot sector for Bochs, which cannot load a kernel itself, and in which a
 * bzImage is slow to decompress.  It copies the rest of its disk to LOAD, and
 * enters an uncompressed kernel by the PVH protocol.  bochs.py lays out the
 * disk, and defines LOAD, SECTORS, ENTRY and START_INFO.
 */
#define ATA	0x1f0
#define CODE	(code - gdt)
#define DATA	(data - gdt)

.macro	ata	register
	mov	$ATA + \register, %dx
	out	%al, %dx
.endm

	.code16
	cli
	cld
	mov	$2, %al			/* open the A20 gate */
	out	%al, $0x92
	lgdt	%cs:gdt
	mov	$1, %eax
	mov	%eax, %cr0
	ljmp	$CODE, $1f

	.code32
1:	mov	$DATA, %ax
	mov	%ax, %ds
	mov	%ax, %es
	mov	%ax, %ss
	mov	$LOAD, %edi
	mov	$1, %ebx

.Lread_256_sectors:			/* starting with sector %ebx */
	xor	%al, %al
	ata	2
	lea	0xe0000000(%ebx), %eax
.irp register, 3, 4, 5, 6
	ata	\register
	shr	$8, %eax
.endr
	mov	$0x20, %al
	ata	7
.Lawait_sector:
	mov	$ATA + 7, %dx
	in	%dx, %al
	and	$0x88, %al
	cmp	$0x08, %al		/* not busy, and has data */
	jne	.Lawait_sector
	mov	$ATA, %dx
	mov	$256, %ecx
	rep insw
	inc	%ebx
	cmp	$1, %bl
	jne	.Lawait_sector
	cmp	$SECTORS, %ebx
	jbe	.Lread_256_sectors

	mov	$START_INFO, %ebx
	ljmp	$CODE, $ENTRY

gdt:	.word	23			/* lgdt's operand, in the unused descriptor */
	.long	gdt
	.word	0
code:	.quad	0x00cf9a000000ffff
data:	.quad	0x00cf92000000ffff

	.org	510
	.word	0xaa55
