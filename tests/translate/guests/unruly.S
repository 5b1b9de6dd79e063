// Hand-written routines that each break the calling convention in one way. unruly.c calls them by way of callers that
// keep it. All are declared as functions, so nothing but their code gives them away.
        .set    noreorder
        .option pic0

        .macro  routine name
        .globl  \name
        .type   \name, @function
        .ent    \name
\name:
        .endm

        .macro  caller name
        routine \name
        addiu   $sp, -32
        sw      $ra, 28($sp)
        .endm

        .macro  finish name
        lw      $ra, 28($sp)
        jr      $ra
        addiu   $sp, 32
        .end    \name
        .endm

// Takes t0 and t9, and gives t2 and a0.
        routine odd_registers
        addu    $t2, $t0, $t9
        jr      $ra
        subu    $a0, $t0, $t9
        .end    odd_registers

        caller  in_odd_registers
        move    $t0, $a0
        jal     odd_registers
        li      $t9, 5
        mul     $v0, $t2, $a0
        finish  in_odd_registers

// Pops two words, and pushes their difference.
        routine subtract
        lw      $t0, 0($sp)
        lw      $t1, 4($sp)
        subu    $t0, $t1, $t0
        addiu   $sp, 4
        jr      $ra
        sw      $t0, 0($sp)
        .end    subtract

        caller  on_the_stack
        addiu   $sp, -12
        li      $t0, 100
        sw      $t0, 8($sp)
        sw      $a0, 4($sp)
        li      $t0, 3
        jal     subtract
        sw      $t0, 0($sp)
        jal     subtract
        nop
        lw      $v0, 0($sp)
        addiu   $sp, 4
        finish  on_the_stack

// Doubles a word in its caller's frame.
        routine double_in_place
        lw      $t0, 20($sp)
        sll     $t0, 1
        jr      $ra
        sw      $t0, 20($sp)
        .end    double_in_place

        caller  in_the_callers_frame
        jal     double_in_place
        sw      $a0, 20($sp)
        lw      $v0, 20($sp)
        finish  in_the_callers_frame

// Skips two instructions of its caller if a0 is odd.
        routine skip_if_odd
        andi    $t0, $a0, 1
        sll     $t0, 3
        addu    $ra, $t0
        jr      $ra
        nop
        .end    skip_if_odd

        caller  by_skipping
        jal     skip_if_odd
        li      $v0, 1
        addiu   $v0, 10
        addiu   $v0, 20
        finish  by_skipping

// Adds the characters of the string that follows the call to v0, and returns past it.
        routine add_text
1:      lbu     $t0, 0($ra)
        addiu   $ra, 1
        bnez    $t0, 1b
        addu    $v0, $t0
        addiu   $ra, 3
        ins     $ra, $zero, 0, 2
        jr      $ra
        nop
        .end    add_text

        caller  with_text_after_the_call
        jal     add_text
        move    $v0, $a0
        .asciiz "first"
        .align  2
        jal     add_text
        nop
        .asciiz "and second"
        .align  2
        finish  with_text_after_the_call

// Returns through t3.
        routine other_link
        jr      $t3
        addiu   $v0, $v0, 7
        .end    other_link

        routine through_another_link
        la      $t0, other_link
        jalr    $t3, $t0
        move    $v0, $a0
        jalr    $t3, $t0
        nop
        jr      $ra
        nop
        .end    through_another_link

// If a0 is odd, returns from its caller too.
        routine give_up_if_odd
        andi    $t0, $a0, 1
        beqz    $t0, 1f
        li      $v0, -1
        lw      $ra, 28($sp)
        addiu   $sp, 32
1:      jr      $ra
        nop
        .end    give_up_if_odd

        caller  from_two_levels
        jal     give_up_if_odd
        nop
        move    $v0, $a0
        finish  from_two_levels

// Pops n, and pushes its factorial above a word of padding.
        routine factorial
        lw      $t0, 0($sp)
        beqz    $t0, 1f
        li      $t1, 1
        addiu   $sp, -8
        sw      $ra, 4($sp)
        addiu   $t0, -1
        jal     factorial
        sw      $t0, 0($sp)
        lw      $t1, 4($sp)
        lw      $ra, 8($sp)
        lw      $t0, 12($sp)
        addiu   $sp, 12
        mul     $t1, $t0
1:      sw      $t1, 0($sp)
        jr      $ra
        addiu   $sp, -4
        .end    factorial

        caller  by_recursion
        addiu   $sp, -4
        jal     factorial
        sw      $a0, 0($sp)
        lw      $v0, 4($sp)
        addiu   $sp, 8
        finish  by_recursion

// Takes t0 and t1, and gives t2 and t3.
        routine in_temporaries
        addu    $t2, $t0, $t1
        jr      $ra
        subu    $t3, $t0, $t1
        .end    in_temporaries

        caller  through_a_pointer
        lw      $v0, pointer
        move    $t0, $a0
        jalr    $v0
        li      $t1, 5
        mul     $v0, $t2, $t3
        finish  through_a_pointer

// Saves sp, ra and s0 to s7 at a0, and goes on from those at a1.
        routine switch_stacks
        sw      $sp, 0($a0)
        sw      $ra, 4($a0)
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        sw      $s\n, 8 + 4 * \n($a0)
        lw      $s\n, 8 + 4 * \n($a1)
        .endr
        lw      $sp, 0($a1)
        lw      $ra, 4($a1)
        jr      $ra
        nop
        .end    switch_stacks

        .data
pointer:
        .word   in_temporaries

        .section .note.GNU-stack, "", @progbits
