#pragma once

// The constants that stubs.S shares with C++. The assembler includes this file too.

#define JITSCOPE_SITE_SIZE 24

#define JITSCOPE_THUNK_COUNT 32768
#define JITSCOPE_THUNK_SIZE 8
#define JITSCOPE_THUNK_LEAD 0  // A function returns to the start of a thunk.
