# Keeps the compiler from using vector and floating-point registers.
set(JITSCOPE_GENERAL_REGISTERS_ONLY -mgeneral-regs-only)

# What the packages call this architecture.
set(JITSCOPE_DEBIAN_ARCH arm64)
set(JITSCOPE_NPM_ARCH arm64)

# A recording must give the same reports as on x86-64, where `char` is signed and a product is rounded before it is
# added. GCC's notes are about how versions before 10 passed some structs.
add_compile_options(-fsigned-char -ffp-contract=off -Wno-psabi)
