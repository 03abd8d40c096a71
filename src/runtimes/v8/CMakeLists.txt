# One binary for every Node: it uses no V8 header and finds the engine's functions at run time.
jitscope_layer(v8 EXCEPT "agent.cpp"
  USES jitscope_javascript ${CMAKE_DL_LIBS})

jitscope_agent(v8 v8.so ONLY agent.cpp USES jitscope_v8)
target_sources(jitscope_preload PRIVATE preload.c)

configure_file(call_sites.js ${JITSCOPE_AGENT_DIR}/call_sites.js COPYONLY)
if(JITSCOPE_INSTALL)
  install(FILES ${JITSCOPE_AGENT_DIR}/call_sites.js DESTINATION lib/jitscope)
endif()
