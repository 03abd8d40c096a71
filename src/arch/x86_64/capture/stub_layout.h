#pragma once

// The constants that stubs.S shares with C++. The assembler includes this file too.

#define JITSCOPE_THUNK_COUNT 32768
#define JITSCOPE_THUNK_SIZE 16
#define JITSCOPE_THUNK_LEAD \
  4  // The bytes of a thunk that come before the address that a function returns to.

// How jitscope_keep_vectors finds out whether the upper halves of the vector registers are in use.
#define JITSCOPE_VECTORS_SSE 0     // The CPU has no upper halves.
#define JITSCOPE_VECTORS_ASK 1     // It asks with XGETBV 1.
#define JITSCOPE_VECTORS_ALWAYS 2  // It cannot ask, and always saves them.
