jitscope_layer(codemap)
