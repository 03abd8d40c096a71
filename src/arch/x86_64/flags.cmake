# Keeps the compiler from using vector and floating-point registers.
set(JITSCOPE_GENERAL_REGISTERS_ONLY -mno-sse -mno-mmx)

# What the packages call this architecture.
set(JITSCOPE_DEBIAN_ARCH amd64)
set(JITSCOPE_NPM_ARCH x64)
