jitscope_layer(codemap USES jitscope_arch)
