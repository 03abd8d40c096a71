# The rewriter that traces calls on V8 and SpiderMonkey.
jitscope_layer(javascript USES jitscope_common)

configure_file(prelude.js ${JITSCOPE_AGENT_DIR}/prelude.js COPYONLY)
if(JITSCOPE_INSTALL)
  install(FILES ${JITSCOPE_AGENT_DIR}/prelude.js DESTINATION lib/jitscope)
endif()
