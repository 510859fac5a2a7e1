# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The benchmark's counter of instructions, on a ROM whose counts are known

# count_at OFFSET: the count of ten instructions of three bytes each, and a return, put there.
count_at()
{
	gcc -m32 -c -x assembler -o rom.o - <<-END
		.code16
		start:	mov \$0x1000, %sp
			.irp name, count_begin, ten, count_end, count_report
			call \\name
			.endr
			out %al, \$0xf4
		.irp name, count_begin, count_end, count_report
		\\name: ret
		.endr
		.org $1
		ten:	.rept 10; mov \$1, %ax; .endr
			ret
		.org 0xfff0
		reset:	ljmp \$0xf000, \$0
		.org 0x10000
	END
	objcopy -O binary rom.o rom
	nm -n rom.o | awk '{ print "f" substr($1, 5), $3 }' >symbols
	timeout 60 qemu-system-i386 -nodefaults -display none -bios rom -device isa-debug-exit,iobase=0xf4 \
		-plugin ./counter.so,symbols=symbols,output=counts || [ $? -ne 124 ]
	sed -n 's/^ten //p' counts
}

test_the_counter_counts_an_instruction_once_wherever_a_page_ends()
{
	local offset

	"$top/bench/build-counter.sh" counter.so
	for offset in 2048 4065 4066 4080 4081 4082; do
		[ "$(count_at $offset)" = 11 ]
	done
}
