#pragma once

// Offsets in the kernel's signal frame, which bootstrap.S shares with C++. The assembler includes this file
// too.

#define JITSCOPE_FRAME_MASK 168
#define JITSCOPE_FRAME_REGISTERS 312  // x0 to x30, sp, pc and pstate.
#define JITSCOPE_FRAME_VECTORS 608    // v0 to v31. fpsr and fpcr are in the word before.
