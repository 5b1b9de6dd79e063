# The instructions that Ferry's compiler never writes, or that no program in programs/ needs. A wrong result jumps to
# instruction 1, which raises an exception.
	jmp	$2
	raise	12(mp)
	nop
	runt
	eclr
# Single precision, and 16 bits.
	cvtfr	16(mp),48(fp)
	bnew	48(fp),24(mp),$1
	cvtrf	48(fp),56(fp)
	bnef	56(fp),16(mp),$1
	movw	$0,48(fp)
#10
	cvtws	$-2,48(fp)
	bnew	$65534,48(fp),$1
	cvtsw	48(fp),52(fp)
	bnew	52(fp),$-2,$1
# Shifts that bring in zeros.
	lsrw	$28,52(fp),48(fp)
	bnew	48(fp),$15,$1
	cvtwl	52(fp),56(fp)
	lsrl	$60,56(fp)
	cvtlw	56(fp),48(fp)
	bnew	48(fp),$15,$1
#20
# Fixed point: 1.5 * 1.5 rounded, 40 >> 2, 6 * 3 * 2 / 4, and 7 * 5 * 2 / 3.
	cvtfx	16(mp),16(mp),48(fp)
	bnew	48(fp),$2,$1
	cvtxx	$40,$-2,48(fp)
	bnew	48(fp),$10,$1
	movw	$3,20(fp)
	movw	$1,28(fp)
	divx0	$4,$6,48(fp)
	bnew	48(fp),$9,$1
	movw	$4,28(fp)
	mulx1	$5,$7,48(fp)
#30
	bnew	48(fp),$23,$1
# Arrays and records, and whether two have one type.
	newa	$3,$2,40(fp)
	lena	40(fp),48(fp)
	bnew	48(fp),$3,$1
	self	44(fp)
	mnewz	44(fp),$2,40(fp)
	bnew	0(40(fp)),$0,$1
	new	$2,44(fp)
	tcmp	40(fp),44(fp)
	tcmp	40(fp),12(mp)
#40
	jmp	$1
# A jump through a table.
	movpc	$1,48(fp)
	goto	48(fp),28(mp)
	jmp	$1
	load	4(mp),$0,0(mp)
	frame	$3,48(fp)
	movp	8(mp),32(48(fp))
	lea	52(fp),16(48(fp))
	mcall	48(fp),$0,0(mp)
	ret
	entry	0, 1
	desc	$0,40,"f0"
	desc	$1,72,"00f080"
	desc	$2,4,""
	desc	$3,40,"0080"
	var	@mp,40
	string	@mp+4,"$Sys"
	string	@mp+8,"ok\n"
	string	@mp+12,"wrong"
	real	@mp+16,1.5
	word	@mp+24,1069547520,1,44
	module	Opcodes
	link	1,0,0x4244b354,"init"
	ldts	@ldt,1
	word	@ldt+0,1
	ext	@ldt+4,0xac849033,"print"
	exceptions	1
	exception	39, 40, 64, -1, 1, 0
	exctab	"type check", 41
	exctab	*, -1
