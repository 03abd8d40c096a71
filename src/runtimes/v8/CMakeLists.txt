# One binary for every Node: it uses no V8 header and finds the engine's functions at run time.
jitscope_layer(v8
  SOURCES
    allocation_sampler.cpp heap_snapshots.cpp hooked_sampler.cpp object_types.cpp public_sampler.cpp
    call_api.cpp call_hooks.cpp calls.cpp
    builtin_code.cpp code_name.cpp code_positions.cpp deopt_exits.cpp deopt_listener.cpp
    engine.cpp frame_hook.cpp heap.cpp hidden_symbols.cpp isolate_agent.cpp layout.cpp symbol_rules.cpp
  USES jitscope_javascript ${CMAKE_DL_LIBS})

jitscope_agent(v8 v8.node SOURCES addon.cpp USES jitscope_v8)
target_sources(jitscope_preload PRIVATE preload.c)

configure_file(preload.cjs ${JITSCOPE_AGENT_DIR}/v8.cjs COPYONLY)
if(JITSCOPE_INSTALL)
  install(FILES ${JITSCOPE_AGENT_DIR}/v8.cjs DESTINATION lib/jitscope)
endif()
