# The rewriter that traces calls on V8 and SpiderMonkey.
jitscope_layer(javascript
  SOURCES column_shifts.cpp lexer.cpp names.cpp parser_expressions.cpp parser_functions.cpp parser_members.cpp
    parser_modules.cpp parser_statements.cpp plan.cpp plan_builder.cpp planner.cpp script_tracer.cpp stack_limit.cpp
  USES jitscope_common)

configure_file(prelude.js ${JITSCOPE_AGENT_DIR}/prelude.js COPYONLY)
if(JITSCOPE_INSTALL)
  install(FILES ${JITSCOPE_AGENT_DIR}/prelude.js DESTINATION lib/jitscope)
endif()
