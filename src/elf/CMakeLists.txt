jitscope_layer(elf USES jitscope_arch)
