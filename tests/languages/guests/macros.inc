.macro serve (%number)
        li $v0, %number
        syscall
.end_macro
.macro serve (%number, %register)
        move $a0, %register
        serve (%number)
.end_macro
.macro say (%text)
.data
text:   .asciiz %text
.text
        la $a0, text
        serve (4)
.end_macro
.macro open %path %flags
        la $a0, %path
        li $a1, %flags
        serve (13)
        move $a0, $v0
.end_macro
.macro store (%flags)
        open (path, %flags)
        la $a1, path
        li $a2, 4
        serve (15)
        serve (16)
.end_macro
