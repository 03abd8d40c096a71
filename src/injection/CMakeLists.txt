# Plain C, since the preload uses it too.
jitscope_layer(injection)
target_compile_definitions(jitscope_injection PRIVATE _GNU_SOURCE)
target_compile_options(jitscope_injection PRIVATE -U_FORTIFY_SOURCE -fvisibility=hidden)
