jitscope_layer(base)
