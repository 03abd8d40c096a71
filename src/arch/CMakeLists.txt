# Includes name these headers as "arch/file.h", so no other layer names an architecture.
jitscope_layer(arch FOLDER ${JITSCOPE_ARCH_DIR} EXCEPT "[a-z0-9_]+/" USES jitscope_base)
