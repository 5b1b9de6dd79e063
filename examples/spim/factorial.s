# A program for SPIM or MARS. Build it with `ferry cc factorial.s -o factorial.jar`.
        .data
prompt: .asciiz "Number? "
answer: .asciiz "Its factorial is "

        .text
main:   li   $v0, 4             # print a string
        la   $a0, prompt
        syscall
        li   $v0, 5             # read an integer
        syscall
        move $a0, $v0
        jal  factorial
        move $t0, $v0
        li   $v0, 4
        la   $a0, answer
        syscall
        li   $v0, 1             # print an integer
        move $a0, $t0
        syscall
        li   $v0, 11            # print a character
        li   $a0, '\n'
        syscall
        li   $v0, 10            # exit
        syscall

factorial:
        li   $v0, 1
        ble  $a0, 1, done
        addi $sp, $sp, -8
        sw   $ra, 4($sp)
        sw   $a0, 0($sp)
        addi $a0, $a0, -1
        jal  factorial
        lw   $a0, 0($sp)
        lw   $ra, 4($sp)
        addi $sp, $sp, 8
        mul  $v0, $v0, $a0
done:   jr   $ra
