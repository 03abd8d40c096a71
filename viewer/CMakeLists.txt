# `jitscope view` puts these two files into each page.
set(outputs ${JITSCOPE_AGENT_DIR}/viewer.js ${JITSCOPE_AGENT_DIR}/viewer.css)

find_program(esbuild esbuild HINTS ${PROJECT_SOURCE_DIR}/node_modules/@esbuild/linux-x64/bin NO_CACHE)
if(NOT esbuild)
  jitscope_leave_out("the viewer" viewer.js "esbuild (npm ci)")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts *.css)
add_custom_command(OUTPUT ${outputs}
  COMMAND ${esbuild} viewer=main.ts viewer=style.css --bundle --minify --target=es2022 --log-level=warning
    --outdir=${JITSCOPE_AGENT_DIR}
  DEPENDS ${sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the viewer" VERBATIM)
add_custom_target(jitscope_viewer DEPENDS ${outputs})
add_dependencies(jitscope_program jitscope_viewer)
if(JITSCOPE_INSTALL)
  install(FILES ${outputs} DESTINATION lib/jitscope)
endif()
