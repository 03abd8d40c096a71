jitscope_layer(script_text USES jitscope_base)
