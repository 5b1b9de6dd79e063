# What only MARS takes or prints this way. It has no main, and runs off its end.
.include "macros.inc"
.eqv SIZE 16
.eqv CURSOR $t2
.data
path:   .asciiz "notes.txt"
absent: .asciiz "absent"
buffer: .space SIZE
half:   .float 0.5
tiny:   .double -1.5e-3
list:   .word 1, 2,
              -3, 4
.text
        say ("floats")
        serve (6)
        l.s $f1, half
        mul.s $f12, $f0, $f1
        serve (2)
        say (" ")
        jal read_double
        l.d $f2, tiny
        add.d $f12, $f0, $f2
        c.lt.d 1, $f2, $f0
        bc1f 1, skip
        serve 3
skip:   say (" ")
        li CURSOR, 100000
        SUBI CURSOR, CURSOR, 30000
        mul $t3, CURSOR, CURSOR
        mfhi $a0
        serve (1)
        lw $t0, list+8
        serve (34, $t0)
        serve (12)
        serve (11, $v0)
        store (1)
        store (9)
        open (path, 0)
        la $a1, buffer
        li $a2, SIZE
        serve (14)
        serve (1, $v0)
        la $a0, buffer
        serve (4)
        open (absent, 0)
        j end
read_double:
        serve (7)
        jr $ra
end:    serve (1)
