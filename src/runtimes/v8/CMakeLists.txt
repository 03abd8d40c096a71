# One binary for every Node: it uses no V8 header and finds the engine's functions at run time.
jitscope_layer(v8
  SOURCES
    builtin_code.cpp class_outline.cpp code_name.cpp code_positions.cpp deopt_exits.cpp deopt_listener.cpp
    engine.cpp frame_hook.cpp heap.cpp hidden_symbols.cpp isolate_agent.cpp layout.cpp symbol_rules.cpp
  USES jitscope_api ${CMAKE_DL_LIBS})

add_library(jitscope_v8_addon MODULE addon.cpp)
target_link_libraries(jitscope_v8_addon PRIVATE jitscope_v8 jitscope)
set_target_properties(jitscope_v8_addon PROPERTIES
  PREFIX "" OUTPUT_NAME v8 SUFFIX .node LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_AGENT_DIR} INSTALL_RPATH $ORIGIN/..)
jitscope_in_process(jitscope_v8_addon ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

configure_file(preload.cjs ${JITSCOPE_AGENT_DIR}/v8.cjs COPYONLY)
