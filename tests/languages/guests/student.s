# What both simulators take, typed as students type it.
.data
table:  .word 1 -2, 3
        .word 7:2
odd:    .byte 'a', '#'
word:   .word 99                # aligned for us
cases:  .word zero, one
saved:  .word 0
name:   .space 8
text:   .asciiz "a # b; \"c\", d\n"
.text
show:   li $v0,1
        syscall
        move $k0, $a0
        li $a0, ' '
        addi $v0, $zero, 11
        syscall
        syscall                 # v0 is as it was
        move $a0, $k0
        jr $ra

split:  div $t0, $t1            # leaves t0 alone
        mflo $s3
        mfhi $t8
        addi $s0, $s0, 1
        jr $ra

push:   addi $sp, $sp, -4       # returns with another sp
        sw $t5, ($sp)
        jr $ra

outer:  sw $ra, saved
        jal split
        lw $ra, saved
        jr $ra

double: add $t6, $t5, $t5
        jr $ra

main:   move $a0, $t3           # never set
        jal show
        li $t0 47
        li $t1 -5
        li $s0, 10
        jal outer
        move $a0, $s3
        jal show
        move $a0, $t8
        jal show
        add $a0, $t0, $s0
        jal show
loop:   lw $t5, table($t2)
        jal push
        addi $t2 $t2 4
        blt $t2, 20, loop
pop:    lw $a0, 0($sp)
        addiu $sp, $sp, 4
        jal show
        sub $t2, $t2, 4
        bgtz $t2, pop
        la $t7, double
        jalr $t7
        move $a0, $t6
        jal show
        li $t0, 4
        lw $t0, cases($t0)
        jr $t0
zero:   li $a0, -1
        jal show
one:    lw $a0, word
        lb $t0, odd+1
        mul $a0, $a0, $t0
        rem $a0, $a0, 1000
        ori $a0, $a0, 0x10000
        jal show
        lui $t0, 0x1001
        lw $a0, 4($t0)
        jal show
        li $a0, 5
        li $v0, 9
        syscall
        move $s1, $v0
        li $v0, 5
        syscall
        sw $v0, 4($s1)
        la $a0, name
        li $a1, 8
        li $v0, 8
        syscall
        li $v0, 4
        syscall
        lw $a0, 4($s1)
        jal show
        la $a0, text
        li $v0, 4
        syscall
        li $a0, 3
        li $v0, 17
        syscall
