add_custom_target(jitscope_agents)

# jitscope_agent(NAME FILE [ONLY|EXCEPT REGEX] USES ...) declares a library that is loaded into a runtime. It finds its
# sources as jitscope_layer does. The current folder's exports.map lists what it exports.
function(jitscope_agent name file)
  cmake_parse_arguments(PARSE_ARGV 2 agent "" "ONLY;EXCEPT" "USES")
  set(target jitscope_${name}_agent)
  jitscope_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} "${agent_ONLY}" "${agent_EXCEPT}")
  jitscope_find_sources(arch_sources ${JITSCOPE_ARCH_DIR}/${name}_agent "" "")
  add_library(${target} MODULE ${sources} ${arch_sources})
  jitscope_batch(${target})
  target_link_libraries(${target} PRIVATE ${agent_USES} jitscope)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_AGENT_DIR}
    INSTALL_RPATH "$ORIGIN/..;$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
  jitscope_in_process(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_dependencies(jitscope_agents ${target})
  if(JITSCOPE_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION lib/jitscope)
  endif()
endfunction()

# For an agent whose engine's headers are missing. `doctor` and the preload tell the user by its absence.
function(jitscope_leave_out runtime file package)
  message(NOTICE "jitscope is built without ${runtime}; install ${package} and build again to add it")
  file(REMOVE ${JITSCOPE_AGENT_DIR}/${file})
endfunction()

foreach(folder common javascript cil preload malloc v8 mono spidermonkey dart jvm dotnet native)
  add_subdirectory(${folder})
endforeach()
