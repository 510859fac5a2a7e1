/* SPDX-License-Identifier: GPL-2.0 */
/* A whole i386 program: a loop, OFFSET bytes into its text, and an exit. */
#include <asm/unistd.h>

	.text
	.skip	OFFSET
	.globl	_start
_start:
	mov	$2000000, %ecx
1:	dec	%ecx
	jnz	1b
	xor	%ebx, %ebx
	mov	$__NR_exit, %eax
	int	$0x80

	.section .note.GNU-stack, "", @progbits
