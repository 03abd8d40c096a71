add_custom_target(jitscope_agents)

# jitscope_agent(NAME FILE [ONLY|EXCEPT REGEX] [VERSION V] USES ...) declares a library that is loaded into a runtime, as
# the target jitscope_<name><version>_agent. It finds its sources as jitscope_layer does. The current folder's
# exports.map lists what it exports.
function(jitscope_agent name file)
  cmake_parse_arguments(PARSE_ARGV 2 agent "" "ONLY;EXCEPT;VERSION" "USES")
  set(target jitscope_${name}${agent_VERSION}_agent)
  jitscope_find_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} "${agent_ONLY}" "${agent_EXCEPT}")
  jitscope_find_sources(arch_sources ${JITSCOPE_ARCH_DIR}/${name}_agent "" "")
  add_library(${target} MODULE ${sources} ${arch_sources})
  jitscope_batch(${target})
  target_link_libraries(${target} PRIVATE ${agent_USES} jitscope)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_AGENT_DIR}
    INSTALL_RPATH "$ORIGIN/..;$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
  jitscope_in_process(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  if(NOT is_ported)
    set_property(GLOBAL APPEND_STRING PROPERTY JITSCOPE_UNPORTED_AGENTS /${file}/)
    return()
  endif()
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

foreach(folder common javascript cil preload malloc v8 deno bun mono spidermonkey dart jvm dotnet native)
  # An adapter is written for x86-64 first. On another architecture it counts as ported once it has a folder there.
  # Until then only its preload.c is built, and the runtime is recorded without an agent.
  if(JITSCOPE_ARCH STREQUAL x86_64 OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map
      OR EXISTS ${JITSCOPE_ARCH_DIR}/${folder} OR EXISTS ${JITSCOPE_ARCH_DIR}/${folder}_agent)
    set(is_ported ON)
    add_subdirectory(${folder})
  else()
    set(is_ported OFF)
    set_property(GLOBAL APPEND PROPERTY JITSCOPE_UNPORTED_FOLDERS ${folder})
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
  endif()
endforeach()

get_property(unported GLOBAL PROPERTY JITSCOPE_UNPORTED_AGENTS)
target_compile_definitions(jitscope_injection PRIVATE JITSCOPE_UNPORTED_AGENTS="${unported}")
