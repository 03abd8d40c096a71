# The rewriter that traces calls on V8 and SpiderMonkey.
jitscope_layer(javascript SOURCES plan.cpp plan_cache.cpp script_tracer.cpp USES jitscope_common)
target_include_directories(jitscope_javascript SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

set(scripts planner.js prelude.js)
foreach(script ${scripts})
  configure_file(${script} ${JITSCOPE_AGENT_DIR}/${script} COPYONLY)
endforeach()

# The pinned parser from npm, or else the system's, which may not know the newest syntax.
find_path(acorn_dir dist/acorn.js PATHS ${PROJECT_SOURCE_DIR}/node_modules/acorn /usr/share/nodejs/acorn NO_CACHE)
if(acorn_dir)
  configure_file(${acorn_dir}/dist/acorn.js ${JITSCOPE_AGENT_DIR}/acorn.js COPYONLY)
  list(APPEND scripts acorn.js)
else()
  jitscope_leave_out("call tracing for JavaScript" acorn.js "acorn (npm ci)")
endif()

if(JITSCOPE_INSTALL)
  list(TRANSFORM scripts PREPEND ${JITSCOPE_AGENT_DIR}/)
  install(FILES ${scripts} DESTINATION lib/jitscope)
  install(FILES ${acorn_dir}/LICENSE DESTINATION share/doc/jitscope/notices RENAME acorn.txt OPTIONAL)
endif()
