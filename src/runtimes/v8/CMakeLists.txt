# One binary for every Node: it uses no V8 header and finds the engine's functions at run time.
jitscope_layer(v8
  SOURCES
    allocation_sampler.cpp heap_snapshots.cpp hooked_sampler.cpp object_types.cpp public_sampler.cpp quiet_flags.cpp
    call_api.cpp call_hooks.cpp calls.cpp coverage.cpp rewritten_scripts.cpp stack_traces.cpp
    builtin_code.cpp code_name.cpp code_positions.cpp command_line.cpp deopt_exits.cpp deopt_listener.cpp
    engine.cpp frame_hook.cpp heap.cpp hidden_symbols.cpp isolate_agent.cpp layout.cpp symbol_rules.cpp
  USES jitscope_javascript ${CMAKE_DL_LIBS})

jitscope_agent(v8 v8.so SOURCES agent.cpp USES jitscope_v8)
target_sources(jitscope_preload PRIVATE preload.c)

configure_file(call_sites.js ${JITSCOPE_AGENT_DIR}/call_sites.js COPYONLY)
if(JITSCOPE_INSTALL)
  install(FILES ${JITSCOPE_AGENT_DIR}/call_sites.js DESTINATION lib/jitscope)
endif()
