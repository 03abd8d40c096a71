jitscope_layer(bun EXCEPT "agent.cpp" USES jitscope_common jitscope_perf_readers)

jitscope_agent(bun bun.so ONLY agent.cpp USES jitscope_bun)
target_sources(jitscope_preload PRIVATE preload.c)
