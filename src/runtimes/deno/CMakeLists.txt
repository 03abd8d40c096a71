# Deno's V8 is recorded by the V8 adapter. This folder finds that engine in a stripped binary.
jitscope_layer(deno EXCEPT "agent.cpp" USES jitscope_v8 PRIVATE_USES $<TARGET_NAME_IF_EXISTS:PkgConfig::md>)

jitscope_agent(deno deno.so ONLY agent.cpp USES jitscope_deno)
target_sources(jitscope_preload PRIVATE preload.c)
