// The Dis instruction set: one list, in the order of the opcodes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Each entry gives the roles of the source, middle and destination operands. A capital is read, and a small letter is
// written:
//
//   B byte    H 16 bits    W word    L big    F real    P pointer
//   M memory, by its address    A the same, or an immediate    T a type's number    J an instruction's number
//   O a word, or nothing    _ nothing
//
// A middle operand that is needed and left out is the destination.
#define DIS_OPCODES(X)                                                                                                 \
    X(NOP, nop, "___")                                                                                                 \
    X(ALT, alt, "M_w")                                                                                                 \
    X(NBALT, nbalt, "M_w")                                                                                             \
    X(GOTO, goto, "W_M")                                                                                               \
    X(CALL, call, "W_J")                                                                                               \
    X(FRAME, frame, "T_w")                                                                                             \
    X(SPAWN, spawn, "W_J")                                                                                             \
    X(RUNT, runt, "___")                                                                                               \
    X(LOAD, load, "PWp")                                                                                               \
    X(MCALL, mcall, "WWP")                                                                                             \
    X(MSPAWN, mspawn, "WWP")                                                                                           \
    X(MFRAME, mframe, "PWw")                                                                                           \
    X(RET, ret, "___")                                                                                                 \
    X(JMP, jmp, "__J")                                                                                                 \
    X(CASE, case, "W_M")                                                                                               \
    X(EXIT, exit, "___")                                                                                               \
    X(NEW, new, "T_p")                                                                                                 \
    X(NEWA, newa, "WTp")                                                                                               \
    X(NEWCB, newcb, "_Op")                                                                                             \
    X(NEWCW, newcw, "_Op")                                                                                             \
    X(NEWCF, newcf, "_Op")                                                                                             \
    X(NEWCP, newcp, "_Op")                                                                                             \
    X(NEWCM, newcm, "WOp")                                                                                             \
    X(NEWCMP, newcmp, "TOp")                                                                                           \
    X(SEND, send, "A_P")                                                                                               \
    X(RECV, recv, "P_M")                                                                                               \
    X(CONSB, consb, "B_p")                                                                                             \
    X(CONSW, consw, "W_p")                                                                                             \
    X(CONSP, consp, "P_p")                                                                                             \
    X(CONSF, consf, "F_p")                                                                                             \
    X(CONSM, consm, "MWp")                                                                                             \
    X(CONSMP, consmp, "MTp")                                                                                           \
    X(HEADB, headb, "P_b")                                                                                             \
    X(HEADW, headw, "P_w")                                                                                             \
    X(HEADP, headp, "P_p")                                                                                             \
    X(HEADF, headf, "P_f")                                                                                             \
    X(HEADM, headm, "PWM")                                                                                             \
    X(HEADMP, headmp, "PTM")                                                                                           \
    X(TAIL, tail, "P_p")                                                                                               \
    X(LEA, lea, "A_w")                                                                                                 \
    X(INDX, indx, "PwW")                                                                                               \
    X(MOVP, movp, "P_p")                                                                                               \
    X(MOVM, movm, "MWM")                                                                                               \
    X(MOVMP, movmp, "MTM")                                                                                             \
    X(MOVB, movb, "B_b")                                                                                               \
    X(MOVW, movw, "W_w")                                                                                               \
    X(MOVF, movf, "F_f")                                                                                               \
    X(CVTBW, cvtbw, "B_w")                                                                                             \
    X(CVTWB, cvtwb, "W_b")                                                                                             \
    X(CVTFW, cvtfw, "F_w")                                                                                             \
    X(CVTWF, cvtwf, "W_f")                                                                                             \
    X(CVTCA, cvtca, "P_p")                                                                                             \
    X(CVTAC, cvtac, "P_p")                                                                                             \
    X(CVTWC, cvtwc, "W_p")                                                                                             \
    X(CVTCW, cvtcw, "P_w")                                                                                             \
    X(CVTFC, cvtfc, "F_p")                                                                                             \
    X(CVTCF, cvtcf, "P_f")                                                                                             \
    X(ADDB, addb, "BBb")                                                                                               \
    X(ADDW, addw, "WWw")                                                                                               \
    X(ADDF, addf, "FFf")                                                                                               \
    X(SUBB, subb, "BBb")                                                                                               \
    X(SUBW, subw, "WWw")                                                                                               \
    X(SUBF, subf, "FFf")                                                                                               \
    X(MULB, mulb, "BBb")                                                                                               \
    X(MULW, mulw, "WWw")                                                                                               \
    X(MULF, mulf, "FFf")                                                                                               \
    X(DIVB, divb, "BBb")                                                                                               \
    X(DIVW, divw, "WWw")                                                                                               \
    X(DIVF, divf, "FFf")                                                                                               \
    X(MODW, modw, "WWw")                                                                                               \
    X(MODB, modb, "BBb")                                                                                               \
    X(ANDB, andb, "BBb")                                                                                               \
    X(ANDW, andw, "WWw")                                                                                               \
    X(ORB, orb, "BBb")                                                                                                 \
    X(ORW, orw, "WWw")                                                                                                 \
    X(XORB, xorb, "BBb")                                                                                               \
    X(XORW, xorw, "WWw")                                                                                               \
    X(SHLB, shlb, "WBb")                                                                                               \
    X(SHLW, shlw, "WWw")                                                                                               \
    X(SHRB, shrb, "WBb")                                                                                               \
    X(SHRW, shrw, "WWw")                                                                                               \
    X(INSC, insc, "WWp")                                                                                               \
    X(INDC, indc, "PWw")                                                                                               \
    X(ADDC, addc, "PPp")                                                                                               \
    X(LENC, lenc, "P_w")                                                                                               \
    X(LENA, lena, "P_w")                                                                                               \
    X(LENL, lenl, "P_w")                                                                                               \
    X(BEQB, beqb, "BBJ")                                                                                               \
    X(BNEB, bneb, "BBJ")                                                                                               \
    X(BLTB, bltb, "BBJ")                                                                                               \
    X(BLEB, bleb, "BBJ")                                                                                               \
    X(BGTB, bgtb, "BBJ")                                                                                               \
    X(BGEB, bgeb, "BBJ")                                                                                               \
    X(BEQW, beqw, "WWJ")                                                                                               \
    X(BNEW, bnew, "WWJ")                                                                                               \
    X(BLTW, bltw, "WWJ")                                                                                               \
    X(BLEW, blew, "WWJ")                                                                                               \
    X(BGTW, bgtw, "WWJ")                                                                                               \
    X(BGEW, bgew, "WWJ")                                                                                               \
    X(BEQF, beqf, "FFJ")                                                                                               \
    X(BNEF, bnef, "FFJ")                                                                                               \
    X(BLTF, bltf, "FFJ")                                                                                               \
    X(BLEF, blef, "FFJ")                                                                                               \
    X(BGTF, bgtf, "FFJ")                                                                                               \
    X(BGEF, bgef, "FFJ")                                                                                               \
    X(BEQC, beqc, "PPJ")                                                                                               \
    X(BNEC, bnec, "PPJ")                                                                                               \
    X(BLTC, bltc, "PPJ")                                                                                               \
    X(BLEC, blec, "PPJ")                                                                                               \
    X(BGTC, bgtc, "PPJ")                                                                                               \
    X(BGEC, bgec, "PPJ")                                                                                               \
    X(SLICEA, slicea, "WWp")                                                                                           \
    X(SLICELA, slicela, "PWP")                                                                                         \
    X(SLICEC, slicec, "WWp")                                                                                           \
    X(INDW, indw, "PwW")                                                                                               \
    X(INDF, indf, "PwW")                                                                                               \
    X(INDB, indb, "PwW")                                                                                               \
    X(NEGF, negf, "F_f")                                                                                               \
    X(MOVL, movl, "L_l")                                                                                               \
    X(ADDL, addl, "LLl")                                                                                               \
    X(SUBL, subl, "LLl")                                                                                               \
    X(DIVL, divl, "LLl")                                                                                               \
    X(MODL, modl, "LLl")                                                                                               \
    X(MULL, mull, "LLl")                                                                                               \
    X(ANDL, andl, "LLl")                                                                                               \
    X(ORL, orl, "LLl")                                                                                                 \
    X(XORL, xorl, "LLl")                                                                                               \
    X(SHLL, shll, "WLl")                                                                                               \
    X(SHRL, shrl, "WLl")                                                                                               \
    X(BNEL, bnel, "LLJ")                                                                                               \
    X(BLTL, bltl, "LLJ")                                                                                               \
    X(BLEL, blel, "LLJ")                                                                                               \
    X(BGTL, bgtl, "LLJ")                                                                                               \
    X(BGEL, bgel, "LLJ")                                                                                               \
    X(BEQL, beql, "LLJ")                                                                                               \
    X(CVTLF, cvtlf, "L_f")                                                                                             \
    X(CVTFL, cvtfl, "F_l")                                                                                             \
    X(CVTLW, cvtlw, "L_w")                                                                                             \
    X(CVTWL, cvtwl, "W_l")                                                                                             \
    X(CVTLC, cvtlc, "L_p")                                                                                             \
    X(CVTCL, cvtcl, "P_l")                                                                                             \
    X(HEADL, headl, "P_l")                                                                                             \
    X(CONSL, consl, "L_p")                                                                                             \
    X(NEWCL, newcl, "_Op")                                                                                             \
    X(CASEC, casec, "P_M")                                                                                             \
    X(INDL, indl, "PwW")                                                                                               \
    X(MOVPC, movpc, "W_w")                                                                                             \
    X(TCMP, tcmp, "P_P")                                                                                               \
    X(MNEWZ, mnewz, "PWp")                                                                                             \
    X(CVTRF, cvtrf, "W_f")                                                                                             \
    X(CVTFR, cvtfr, "F_w")                                                                                             \
    X(CVTWS, cvtws, "W_h")                                                                                             \
    X(CVTSW, cvtsw, "H_w")                                                                                             \
    X(LSRW, lsrw, "WWw")                                                                                               \
    X(LSRL, lsrl, "WLl")                                                                                               \
    X(ECLR, eclr, "___")                                                                                               \
    X(NEWZ, newz, "T_p")                                                                                               \
    X(NEWAZ, newaz, "WTp")                                                                                             \
    X(RAISE, raise, "P__")                                                                                             \
    X(CASEL, casel, "L_M")                                                                                             \
    X(MULX, mulx, "WWw")                                                                                               \
    X(DIVX, divx, "WWw")                                                                                               \
    X(CVTXX, cvtxx, "WWw")                                                                                             \
    X(MULX0, mulx0, "WWw")                                                                                             \
    X(DIVX0, divx0, "WWw")                                                                                             \
    X(CVTXX0, cvtxx0, "WWw")                                                                                           \
    X(MULX1, mulx1, "WWw")                                                                                             \
    X(DIVX1, divx1, "WWw")                                                                                             \
    X(CVTXX1, cvtxx1, "WWw")                                                                                           \
    X(CVTFX, cvtfx, "FFw")                                                                                             \
    X(CVTXF, cvtxf, "WFf")                                                                                             \
    X(EXPW, expw, "WWw")                                                                                               \
    X(EXPL, expl, "WLl")                                                                                               \
    X(EXPF, expf, "WFf")                                                                                               \
    X(SELF, self, "__p")

typedef enum {
#define DIS_ENUMERATE(NAME, name, roles) DIS_##NAME,
    DIS_OPCODES(DIS_ENUMERATE)
#undef DIS_ENUMERATE
        DIS_OPCODE_COUNT
} DisOpcode;

typedef struct {
    char name[8];
    char roles[4];
} DisOpcodeInfo;

extern const DisOpcodeInfo dis_opcodes[DIS_OPCODE_COUNT];
