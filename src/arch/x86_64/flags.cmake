# Keeps the compiler from using vector and floating-point registers.
set(JITSCOPE_GENERAL_REGISTERS_ONLY -mno-sse -mno-mmx)
