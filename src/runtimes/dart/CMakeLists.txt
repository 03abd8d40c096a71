# One binary for every Dart: it uses no Dart header and finds the VM's functions at run time.
jitscope_layer(dart EXCEPT "agent.cpp"
  USES jitscope_common ${CMAKE_DL_LIBS})
jitscope_agent(dart dart.so ONLY agent.cpp USES jitscope_dart)
target_sources(jitscope_preload PRIVATE preload.c)
