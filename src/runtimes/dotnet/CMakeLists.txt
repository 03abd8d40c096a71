jitscope_layer(dotnet EXCEPT "agent.cpp" USES jitscope_cil ${CMAKE_DL_LIBS} PRIVATE_USES jitscope_injection ZLIB::ZLIB)
jitscope_agent(dotnet dotnet.so ONLY agent.cpp USES jitscope_dotnet)
target_sources(jitscope_preload PRIVATE preload.c)
